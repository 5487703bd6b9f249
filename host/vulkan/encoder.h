// Turns dispatches into commands, in Kiln's command buffers and in the caller's alike.
#pragma once

#include "host/vulkan/descriptors.h"

namespace kiln::vulkan {

class CommandEncoder final : public Encoder {
 public:
  explicit CommandEncoder(const Device& device) : device_(device), descriptors_(device) {}

  // `commands` is a VkCommandBuffer.
  void encode(const Script& script, size_t first, size_t end, void* commands) override;
  void rewind() noexcept override;

 private:
  void zero_counters(VkCommandBuffer commands, const Range& counters) const;

  const Device& device_;
  Descriptors descriptors_;
  size_t resume_ = 0;  // Where the latest piece ended.
  bool counters_are_zeroed_ = false;
};

}  // namespace kiln::vulkan
