// Host-visible memory, and the commands that copy it to or from device buffers.
#pragma once

#include <vector>

#include "host/vulkan/allocation.h"
#include "host/vulkan/commands.h"

namespace kiln::vulkan {

struct Copy {
  Range range;
  VkBuffer buffer = VK_NULL_HANDLE;
  // A new buffer may get a destroyed one's address and handle, but commands recorded for that one are void.
  uint64_t memory_id = 0;
  uint64_t staged_at = 0;

  bool operator==(const Copy&) const = default;
};

class Staging {
 public:
  static constexpr size_t kSize = size_t{4} << 20;
  enum class Direction : uint8_t { kUpload, kDownload };

  Staging(const Device& device, Direction direction)
      : direction_(direction), allocation_(device, kSize, Allocation::Place::kHost), commands_(device) {}

  std::byte* bytes() const { return allocation_.mapped(); }
  // Commands that make `copies` in order. They are recorded anew only if the list is not the last one.
  VkCommandBuffer commands_for(std::span<const Copy> copies);
  bool has_commands_for(const Memory& memory) const;

 private:
  Direction direction_;
  Allocation allocation_;
  Commands commands_;
  bool is_recorded_ = false;
  std::vector<Copy> recorded_;
};

}  // namespace kiln::vulkan
