// A buffer bound to memory of its own.
#pragma once

#include "host/vulkan/device.h"

namespace kiln::vulkan {

class Allocation {
 public:
  enum class Place : uint8_t { kDevice, kHost };

  Allocation(const Device& device, uint64_t size, Place place);
  ~Allocation() { statistics_.subtract(counted_as_, size_); }

  VkBuffer buffer() const { return buffer_.get(); }
  std::byte* mapped() const { return static_cast<std::byte*>(mapped_); }  // Place::kHost only.

 private:
  Statistics& statistics_;
  Statistics::Field counted_as_;
  uint64_t size_ = 0;
  Owned<VkDeviceMemory> memory_;
  Owned<VkBuffer> buffer_;
  void* mapped_ = nullptr;
};

}  // namespace kiln::vulkan
