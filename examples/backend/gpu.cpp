#include "gpu.h"

#include <cstdio>
#include <cstdlib>

namespace {

constexpr uint32_t kApiVersion = VK_API_VERSION_1_3;

}  // namespace

void check(VkResult result) {
  if (result >= VK_SUCCESS) return;
  std::fprintf(stderr, "Vulkan failed with VkResult %d\n", result);
  std::exit(1);
}

void check(kiln_status status) {
  if (status == KILN_OK) return;
  std::fprintf(stderr, "Kiln failed: %s\n", kiln_last_error());
  std::exit(1);
}

Gpu::Gpu(VkDeviceSize memory_size) {
  const VkApplicationInfo application = {.sType = VK_STRUCTURE_TYPE_APPLICATION_INFO,
                                         .apiVersion = kApiVersion};
  const VkInstanceCreateInfo instance = {.sType = VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO,
                                         .pApplicationInfo = &application};
  check(vkCreateInstance(&instance, nullptr, &instance_));
  uint32_t only_the_first = 1;
  check(vkEnumeratePhysicalDevices(instance_, &only_the_first, &physical_));
  open_device();
  allocate(memory_size);

  const VkCommandPoolCreateInfo pool = {.sType = VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO,
                                        .queueFamilyIndex = queue_family_};
  check(vkCreateCommandPool(device_, &pool, nullptr, &pool_));
  const VkCommandBufferAllocateInfo one = {
      .sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO, .commandPool = pool_, .commandBufferCount = 1};
  check(vkAllocateCommandBuffers(device_, &one, &commands));
}

// The only step that changes for Kiln: ask what it would use, enable that too, and lend it the device.
void Gpu::open_device() {
  const kiln_vulkan_gpu gpu = {vkGetInstanceProcAddr, instance_, kApiVersion, physical_};
  kiln_vulkan_needs* needs = nullptr;
  check(kiln_vulkan_query(&gpu, &needs));
  queue_family_ = needs->queue_family;

  const float priority = 1;
  const VkDeviceQueueCreateInfo queue = {.sType = VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO,
                                         .queueFamilyIndex = queue_family_,
                                         .queueCount = 1,
                                         .pQueuePriorities = &priority};
  // The backend's own features and extensions would go here.
  VkDeviceCreateInfo info = {
      .sType = VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO, .queueCreateInfoCount = 1, .pQueueCreateInfos = &queue};
  check(kiln_vulkan_enable(needs, &info));
  check(vkCreateDevice(physical_, &info, nullptr, &device_));
  vkGetDeviceQueue(device_, queue_family_, 0, &queue_);

  const kiln_vulkan_device lent = {gpu, device_, &info, queue_, queue_family_};
  check(kiln_vulkan_borrow(&lent, nullptr, &kiln));
  kiln_vulkan_needs_destroy(needs);
}

void Gpu::allocate(VkDeviceSize size) {
  const VkBufferCreateInfo info = {.sType = VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO,
                                   .size = size,
                                   .usage = VK_BUFFER_USAGE_STORAGE_BUFFER_BIT};
  check(vkCreateBuffer(device_, &info, nullptr, &buffer));
  VkMemoryRequirements needs;
  vkGetBufferMemoryRequirements(device_, buffer, &needs);
  VkPhysicalDeviceMemoryProperties memory;
  vkGetPhysicalDeviceMemoryProperties(physical_, &memory);

  // Vulkan promises such a type.
  constexpr VkMemoryPropertyFlags kMappable =
      VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT | VK_MEMORY_PROPERTY_HOST_COHERENT_BIT;
  uint32_t type = 0;
  while ((needs.memoryTypeBits >> type & 1) == 0 ||
         (memory.memoryTypes[type].propertyFlags & kMappable) != kMappable)
    ++type;

  const VkMemoryAllocateInfo allocation = {
      .sType = VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO, .allocationSize = needs.size, .memoryTypeIndex = type};
  check(vkAllocateMemory(device_, &allocation, nullptr, &memory_));
  check(vkBindBufferMemory(device_, buffer, memory_, 0));
  void* mapped = nullptr;
  check(vkMapMemory(device_, memory_, 0, VK_WHOLE_SIZE, 0, &mapped));
  bytes = static_cast<std::byte*>(mapped);
}

Gpu::~Gpu() {
  kiln_context_destroy(kiln);
  vkDestroyCommandPool(device_, pool_, nullptr);
  vkDestroyBuffer(device_, buffer, nullptr);
  vkFreeMemory(device_, memory_, nullptr);
  vkDestroyDevice(device_, nullptr);
  vkDestroyInstance(instance_, nullptr);
}

void Gpu::barrier_after_kernels(VkPipelineStageFlags stage, VkAccessFlags access) const {
  const VkMemoryBarrier memory = {.sType = VK_STRUCTURE_TYPE_MEMORY_BARRIER,
                                  .srcAccessMask = VK_ACCESS_SHADER_WRITE_BIT,
                                  .dstAccessMask = access};
  vkCmdPipelineBarrier(commands, VK_PIPELINE_STAGE_COMPUTE_SHADER_BIT, stage, 0, 1, &memory, 0, nullptr, 0,
                       nullptr);
}

void Gpu::begin() const {
  const VkCommandBufferBeginInfo info = {.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO};
  check(vkResetCommandPool(device_, pool_, 0));
  check(vkBeginCommandBuffer(commands, &info));
  barrier_after_kernels(VK_PIPELINE_STAGE_COMPUTE_SHADER_BIT,
                        VK_ACCESS_SHADER_READ_BIT | VK_ACCESS_SHADER_WRITE_BIT);
}

void Gpu::finish() const {
  barrier_after_kernels(VK_PIPELINE_STAGE_HOST_BIT, VK_ACCESS_HOST_READ_BIT);
  check(vkEndCommandBuffer(commands));
  const VkSubmitInfo submission = {
      .sType = VK_STRUCTURE_TYPE_SUBMIT_INFO, .commandBufferCount = 1, .pCommandBuffers = &commands};
  check(vkQueueSubmit(queue_, 1, &submission, VK_NULL_HANDLE));
  check(vkQueueWaitIdle(queue_));
}
