// Device-local buffers.
#pragma once

#include "host/vulkan/queue.h"

namespace kiln::vulkan {

class DeviceMemory final : public Memory {
 public:
  DeviceMemory(const Device& device, Queue& queue, uint64_t size)
      : queue_(queue), allocation_(device, size, Allocation::Place::kDevice), id_(queue.new_memory_id()) {}
  ~DeviceMemory() override { queue_.forget(*this); }

  VkBuffer buffer() const { return allocation_.buffer(); }
  void write(uint64_t offset, std::span<const std::byte> bytes) override {
    queue_.write(copy_from(offset), bytes);
  }
  void read(uint64_t offset, std::span<std::byte> bytes) override { queue_.read(copy_from(offset), bytes); }

 private:
  Copy copy_from(uint64_t offset) const { return {{this, offset}, buffer(), id_}; }

  Queue& queue_;
  Allocation allocation_;
  uint64_t id_;
};

}  // namespace kiln::vulkan
