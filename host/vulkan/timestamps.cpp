#include "host/vulkan/timestamps.h"

namespace kiln::vulkan {

Timestamps::Timestamps(const Device& device, size_t marks)
    : device_(device), ticks_(marks + 1), seconds_(marks) {
  const VkQueryPoolCreateInfo info{.sType = VK_STRUCTURE_TYPE_QUERY_POOL_CREATE_INFO,
                                   .queryType = VK_QUERY_TYPE_TIMESTAMP,
                                   .queryCount = static_cast<uint32_t>(ticks_.size())};
  device.create(pool_, "create a query pool", device.vk().vkCreateQueryPool, device.vk().vkDestroyQueryPool,
                &info);
}

void Timestamps::start(VkCommandBuffer commands) const {
  device_.vk().vkCmdResetQueryPool(commands, pool_.get(), 0, static_cast<uint32_t>(ticks_.size()));
  device_.vk().vkCmdWriteTimestamp(commands, VK_PIPELINE_STAGE_BOTTOM_OF_PIPE_BIT, pool_.get(), 0);
}

void Timestamps::mark(VkCommandBuffer commands, size_t index) const {
  device_.vk().vkCmdWriteTimestamp(commands, VK_PIPELINE_STAGE_BOTTOM_OF_PIPE_BIT, pool_.get(),
                                   static_cast<uint32_t>(index + 1));
}

void Timestamps::fetch() {
  device_.check(device_.vk().vkGetQueryPoolResults(
                    device_.handle(), pool_.get(), 0, static_cast<uint32_t>(ticks_.size()),
                    std::span(ticks_).size_bytes(), ticks_.data(), sizeof(uint64_t),
                    VK_QUERY_RESULT_64_BIT | VK_QUERY_RESULT_WAIT_BIT),
                "read timestamps");
  const PhysicalDevice& physical = device_.physical();
  // A narrow clock may wrap round during a run.
  const uint64_t valid = ~uint64_t{0} >> (64 - physical.clock_bits);
  for (size_t i = 0; i < seconds_.size(); ++i) {
    seconds_[i] = static_cast<double>((ticks_[i + 1] - ticks_[0]) & valid) * physical.tick_seconds;
  }
}

}  // namespace kiln::vulkan
