// The device's clock, read at marks in a command buffer.
#pragma once

#include <span>
#include <vector>

#include "host/vulkan/device.h"

namespace kiln::vulkan {

class Timestamps {
 public:
  Timestamps(const Device& device, size_t marks);

  void start(VkCommandBuffer commands) const;
  // Notes when all work recorded so far has ended.
  void mark(VkCommandBuffer commands, size_t index) const;

  // The commands must have run.
  void fetch();
  // From the start to each mark.
  std::span<const double> seconds() const { return seconds_; }

 private:
  const Device& device_;
  Owned<VkQueryPool> pool_;
  std::vector<uint64_t> ticks_;  // The start's, then the marks'.
  std::vector<double> seconds_;
};

}  // namespace kiln::vulkan
