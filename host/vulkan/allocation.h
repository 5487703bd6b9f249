// A buffer bound to memory of its own.
#pragma once

#include "host/vulkan/device.h"

namespace kiln::vulkan {

class Allocation {
 public:
  enum class Place : uint8_t { kDevice, kHost };

  Allocation(const Device& device, uint64_t size, Place place);
  ~Allocation() { device_.statistics().subtract(counted_as_, size_); }

  VkBuffer buffer() const { return buffer_.get(); }
  // Place::kHost starts mapped. Place::kDevice can be mapped only on unified memory, by one thread at a time.
  void map();
  std::byte* mapped() const { return static_cast<std::byte*>(mapped_); }

 private:
  const Device& device_;
  Statistics::Field counted_as_;
  uint64_t size_ = 0;
  Owned<VkDeviceMemory> memory_;
  Owned<VkBuffer> buffer_;
  bool is_mappable_ = false;
  void* mapped_ = nullptr;
};

}  // namespace kiln::vulkan
