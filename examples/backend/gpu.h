// What a backend has before it meets Kiln: a device, memory and a command buffer of its own.
#pragma once

#include <kiln/vulkan.h>

#include <cstddef>

// These print the failure and exit.
void check(VkResult result);
void check(kiln_status status);

class Gpu {
 public:
  explicit Gpu(VkDeviceSize memory_size);
  Gpu(const Gpu&) = delete;
  Gpu& operator=(const Gpu&) = delete;
  ~Gpu();

  // Starts the command buffer, behind all earlier work.
  void begin() const;
  // Runs it, and shows the host what it wrote.
  void finish() const;

  kiln_context* kiln = nullptr;
  // Holds every tensor. To be brief it is host-visible, which on a discrete GPU is slow.
  VkBuffer buffer = VK_NULL_HANDLE;
  std::byte* bytes = nullptr;
  VkCommandBuffer commands = VK_NULL_HANDLE;

 private:
  void open_device();
  void allocate(VkDeviceSize size);
  void barrier_after_kernels(VkPipelineStageFlags stage, VkAccessFlags access) const;

  VkInstance instance_ = VK_NULL_HANDLE;
  VkPhysicalDevice physical_ = VK_NULL_HANDLE;
  VkDevice device_ = VK_NULL_HANDLE;
  uint32_t queue_family_ = 0;
  VkQueue queue_ = VK_NULL_HANDLE;
  VkDeviceMemory memory_ = VK_NULL_HANDLE;
  VkCommandPool pool_ = VK_NULL_HANDLE;
};
