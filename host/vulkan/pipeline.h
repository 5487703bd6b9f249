#pragma once

#include <span>

#include "host/vulkan/layout.h"

namespace kiln::vulkan {

// The layout outlives the pipeline.
struct PipelineSource {
  const pack::VariantInfo& variant;
  VkShaderModule module;
  const Layout& layout;
  std::span<const uint32_t> constants;
};

class ComputePipeline final : public Pipeline {
 public:
  ComputePipeline(const Device& device, const PipelineSource& source, VkPipelineCache cache);

  VkPipeline handle() const { return pipeline_.get(); }
  const Layout& layout() const { return layout_; }

 private:
  const Layout& layout_;
  Owned<VkPipeline> pipeline_;
};

}  // namespace kiln::vulkan
