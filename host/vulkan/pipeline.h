#pragma once

#include <span>

#include "host/vulkan/device.h"

namespace kiln::vulkan {

class ComputePipeline final : public Pipeline {
 public:
  ComputePipeline(const Device& device, std::span<const uint32_t> spirv, const pack::KernelCall& call);

  VkPipeline handle() const { return pipeline_.get(); }
  VkPipelineLayout layout() const { return layout_.get(); }
  VkDescriptorSetLayout set_layout() const { return set_layout_.get(); }

 private:
  void create_layouts(const Device& device, const pack::KernelCall& call);

  Owned<VkDescriptorSetLayout> set_layout_;
  Owned<VkPipelineLayout> layout_;
  Owned<VkPipeline> pipeline_;
};

}  // namespace kiln::vulkan
