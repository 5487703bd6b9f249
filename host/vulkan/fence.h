// Tells when submissions end.
#pragma once

#include <atomic>
#include <span>

#include "host/vulkan/device.h"

namespace kiln::vulkan {

// Its owner submits with it again and again, and others may ask about one of those runs by its number.
// `submit`, and every call by another than the owner, needs the Queue's lock. Results are returned, not
// checked, so that callers can finish their bookkeeping before a validation finding throws.
class Fence {
 public:
  explicit Fence(const Device& device);

  // Waits for the previous run first.
  VkResult submit(std::span<const VkCommandBuffer> commands);
  uint64_t latest_run() const { return submitted_; }

  bool has_ended(uint64_t run);
  VkResult wait(uint64_t run);
  VkResult wait() { return wait(submitted_); }

 private:
  const Device& device_;
  Owned<VkFence> fence_;
  uint64_t submitted_ = 0;
  std::atomic<uint64_t> ended_ = 0;
};

}  // namespace kiln::vulkan
