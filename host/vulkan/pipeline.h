#pragma once

#include <span>

#include "host/vulkan/layout.h"

namespace kiln::vulkan {

class ComputePipeline final : public Pipeline {
 public:
  ComputePipeline(const Device& device, std::span<const uint32_t> spirv, const pack::KernelCall& call);

  VkPipeline handle() const { return pipeline_.get(); }
  const Layout& layout() const { return layout_; }

 private:
  Layout layout_;
  Owned<VkPipeline> pipeline_;
};

}  // namespace kiln::vulkan
