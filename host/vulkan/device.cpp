#include "host/vulkan/device.h"

namespace kiln::vulkan {

Device::Device(std::shared_ptr<Instance> instance, PhysicalDevice physical, Statistics& statistics,
               const BorrowedHandles& borrowed)
    : instance_(std::move(instance)),
      physical_(std::move(physical)),
      statistics_(statistics),
      owned_(nullptr, {&vk_}),
      handle_(borrowed.device),
      queue_(borrowed.queue) {
  if (handle_ == VK_NULL_HANDLE) create_own();
  const PFN_vkGetDeviceProcAddr loader = instance_->vk().vkGetDeviceProcAddr;
  load_device_functions(loader, handle_, vk_);
  if (owned_) vk_.vkGetDeviceQueue(handle_, physical_.queue_family, 0, &queue_);

  // Drivers may give out a function that was not enabled. Vulkan 1.4 has this one without the suffix.
  PFN_vkCmdPushDescriptorSetKHR& push = vk_.vkCmdPushDescriptorSetKHR;
  if ((physical_.features & kPushDescriptors) == 0) {
    push = nullptr;
  } else if (push == nullptr) {
    push = reinterpret_cast<PFN_vkCmdPushDescriptorSetKHR>(loader(handle_, "vkCmdPushDescriptorSet"));
  }
  check(VK_SUCCESS, "open the device");
}

void Device::create_own() {
  const float priority = 0.5f;
  const VkDeviceQueueCreateInfo queue{.sType = VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO,
                                      .queueFamilyIndex = physical_.queue_family,
                                      .queueCount = 1,
                                      .pQueuePriorities = &priority};
  VkDeviceCreateInfo info{
      .sType = VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO, .queueCreateInfoCount = 1, .pQueueCreateInfos = &queue};
  FeatureRequest request(physical_.features, physical_.api_version);
  request.add_to(info);
  const VkResult result = instance_->vk().vkCreateDevice(physical_.handle, &info, nullptr, &handle_);
  // A validation finding waits until the device can be destroyed.
  if (result != VK_SUCCESS) check(result, "open the device");
  owned_.reset(handle_);
}

}  // namespace kiln::vulkan
