#pragma once

#include <span>

#include "host/vulkan/commands.h"

namespace kiln::vulkan {

class RecordedSequence final : public Sequence {
 public:
  // `placeholder` is bound wherever a dispatch has no buffer, since Vulkan wants every binding filled.
  RecordedSequence(const Device& device, std::span<const BoundDispatch> dispatches, VkBuffer placeholder);

  void run() override { commands_.run(); }

 private:
  std::vector<VkDescriptorSet> allocate_sets(const Device& device, std::span<const BoundDispatch> dispatches);

  Owned<VkDescriptorPool> pool_;
  Commands commands_;
};

}  // namespace kiln::vulkan
