#include "host/vulkan/device.h"

namespace kiln::vulkan {

Device::Device(std::shared_ptr<Instance> instance, PhysicalDevice physical, Statistics& statistics)
    : instance_(std::move(instance)),
      physical_(std::move(physical)),
      statistics_(statistics),
      device_(nullptr, {}) {
  std::vector<const char*> extensions;
  if (physical_.has_matrices()) extensions.push_back(VK_KHR_COOPERATIVE_MATRIX_EXTENSION_NAME);
  if (physical_.has_pipeline_robustness) extensions.push_back(VK_EXT_PIPELINE_ROBUSTNESS_EXTENSION_NAME);
  if (physical_.is_portability_subset) extensions.push_back("VK_KHR_portability_subset");

  MatrixFeatures matrix_features(VK_TRUE);
  void* features = physical_.has_matrices() ? &matrix_features.chain : nullptr;
  VkPhysicalDevicePipelineRobustnessFeaturesEXT robustness{
      .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PIPELINE_ROBUSTNESS_FEATURES_EXT,
      .pNext = features,
      .pipelineRobustness = VK_TRUE};
  if (physical_.has_pipeline_robustness) features = &robustness;

  const float priority = 0.5f;
  const VkDeviceQueueCreateInfo queue{.sType = VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO,
                                      .queueFamilyIndex = physical_.queue_family,
                                      .queueCount = 1,
                                      .pQueuePriorities = &priority};
  const VkDeviceCreateInfo info{.sType = VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO,
                                .pNext = features,
                                .queueCreateInfoCount = 1,
                                .pQueueCreateInfos = &queue,
                                .enabledExtensionCount = static_cast<uint32_t>(extensions.size()),
                                .ppEnabledExtensionNames = extensions.data()};
  VkDevice device = VK_NULL_HANDLE;
  const VkResult result = instance_->vk().vkCreateDevice(physical_.handle, &info, nullptr, &device);
  if (result == VK_SUCCESS) {
    device_ = {device, {&vk_}};
    load_device_functions(instance_->vk().vkGetDeviceProcAddr, device, vk_);
    vk_.vkGetDeviceQueue(device, physical_.queue_family, 0, &queue_);
  }
  check(result, "open the device");
}

}  // namespace kiln::vulkan
