// How a kernel takes its buffers and parameters.
#pragma once

#include "host/vulkan/device.h"

namespace kiln::vulkan {

class Layout {
 public:
  Layout(const Device& device, const pack::KernelCall& call);

  VkPipelineLayout handle() const { return layout_.get(); }
  VkDescriptorSetLayout set_layout() const { return set_layout_.get(); }

 private:
  Owned<VkDescriptorSetLayout> set_layout_;
  Owned<VkPipelineLayout> layout_;
};

}  // namespace kiln::vulkan
