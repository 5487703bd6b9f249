// Device-local buffers, and the copies that reach them.
#pragma once

#include <mutex>

#include "host/vulkan/commands.h"

namespace kiln::vulkan {

// A buffer bound to memory of its own.
class Allocation {
 public:
  enum class Place : uint8_t { kDevice, kHost };

  Allocation(const Device& device, uint64_t size, Place place);

  VkBuffer buffer() const { return buffer_.get(); }
  std::byte* mapped() const { return static_cast<std::byte*>(mapped_); }  // Place::kHost only.

 private:
  Owned<VkDeviceMemory> memory_;
  Owned<VkBuffer> buffer_;
  void* mapped_ = nullptr;
};

// Copies of any size, through one host-visible buffer.
class Staging {
 public:
  explicit Staging(const Device& device);

  void write(VkBuffer buffer, uint64_t offset, std::span<const std::byte> bytes);
  void read(VkBuffer buffer, uint64_t offset, std::span<std::byte> bytes);

 private:
  void copy(VkBuffer from, VkBuffer to, const VkBufferCopy& region);

  const Device& device_;
  std::mutex mutex_;
  Allocation allocation_;
  Commands commands_;
};

class DeviceMemory final : public Memory {
 public:
  DeviceMemory(const Device& device, Staging& staging, uint64_t size)
      : staging_(staging), allocation_(device, size, Allocation::Place::kDevice) {}

  VkBuffer buffer() const { return allocation_.buffer(); }
  void write(uint64_t offset, std::span<const std::byte> bytes) override {
    staging_.write(buffer(), offset, bytes);
  }
  void read(uint64_t offset, std::span<std::byte> bytes) override { staging_.read(buffer(), offset, bytes); }

 private:
  Staging& staging_;
  Allocation allocation_;
};

}  // namespace kiln::vulkan
