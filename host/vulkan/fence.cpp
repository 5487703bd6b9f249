#include "host/vulkan/fence.h"

#include <chrono>
#include <string_view>

namespace kiln::vulkan {
namespace {

// Waking a thread that sleeps on a fence takes a noticeable part of a run shorter than this.
constexpr std::chrono::milliseconds kPollingTime{5};

}  // namespace

Fence::Fence(const Device& device) : device_(device) {
  const VkFenceCreateInfo info{.sType = VK_STRUCTURE_TYPE_FENCE_CREATE_INFO};
  device.create(fence_, "create a fence", device.vk().vkCreateFence, device.vk().vkDestroyFence, &info);
}

VkResult Fence::submit(std::span<const VkCommandBuffer> commands) {
  const VkSubmitInfo info{.sType = VK_STRUCTURE_TYPE_SUBMIT_INFO,
                          .commandBufferCount = static_cast<uint32_t>(commands.size()),
                          .pCommandBuffers = commands.data()};
  VkResult result = wait();
  if (result == VK_SUCCESS) result = device_.vk().vkResetFences(device_.handle(), 1, fence_.address());
  if (result == VK_SUCCESS) result = device_.vk().vkQueueSubmit(device_.queue(), 1, &info, fence_.get());
  if (result != VK_SUCCESS) return result;
  ++submitted_;
  device_.statistics().add(&kiln_statistics::submissions);
  return result;
}

bool Fence::has_ended(uint64_t run) {
  if (ended_ < run && device_.vk().vkGetFenceStatus(device_.handle(), fence_.get()) == VK_SUCCESS)
    ended_ = run;
  return ended_ >= run;
}

VkResult Fence::wait(uint64_t run) {
  // Elsewhere a polling core takes power or time from the device itself.
  if (std::string_view(device_.physical().description.kind) == "discrete") {
    const auto deadline = std::chrono::steady_clock::now() + kPollingTime;
    while (!has_ended(run) && std::chrono::steady_clock::now() < deadline) {
    }
  }
  if (ended_ >= run) return VK_SUCCESS;
  const VkResult result =
      device_.vk().vkWaitForFences(device_.handle(), 1, fence_.address(), VK_TRUE, UINT64_MAX);
  if (result == VK_SUCCESS) ended_ = run;
  return result;
}

}  // namespace kiln::vulkan
