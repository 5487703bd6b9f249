#include "host/vulkan/commands.h"

namespace kiln::vulkan {

void record_barrier(const Device& device, VkCommandBuffer commands, const Access& before,
                    const Access& after) {
  const VkMemoryBarrier memory{.sType = VK_STRUCTURE_TYPE_MEMORY_BARRIER,
                               .srcAccessMask = before.writes,
                               .dstAccessMask = after.reads | after.writes};
  device.vk().vkCmdPipelineBarrier(commands, before.stages, after.stages, 0, 1, &memory, 0, nullptr, 0,
                                   nullptr);
}

Commands::Commands(const Device& device) : device_(device) {
  const DeviceFunctions& vk = device.vk();
  const VkCommandPoolCreateInfo pool{.sType = VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO,
                                     .queueFamilyIndex = device.physical().queue_family};
  device.create(pool_, "create a command pool", vk.vkCreateCommandPool, vk.vkDestroyCommandPool, &pool);
  const VkCommandBufferAllocateInfo buffer{.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO,
                                           .commandPool = pool_.get(),
                                           .commandBufferCount = 1};
  device.check(vk.vkAllocateCommandBuffers(device.handle(), &buffer, &buffer_), "allocate a command buffer");
}

void Commands::begin(const Access& first) {
  const VkCommandBufferBeginInfo info{.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO};
  device_.check(device_.vk().vkResetCommandPool(device_.handle(), pool_.get(), 0), "reset a command pool");
  device_.check(device_.vk().vkBeginCommandBuffer(buffer_, &info), "begin a command buffer");
  device_.statistics().add(&kiln_statistics::recordings);
  barrier(kAllWork, first);
}

void Commands::copy(VkBuffer from, VkBuffer to, const VkBufferCopy& region) {
  device_.vk().vkCmdCopyBuffer(buffer_, from, to, 1, &region);
}

void Commands::end() { device_.check(device_.vk().vkEndCommandBuffer(buffer_), "record commands"); }

}  // namespace kiln::vulkan
