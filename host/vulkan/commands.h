// A command buffer with its own pool, so that threads never share one.
#pragma once

#include "host/vulkan/device.h"

namespace kiln::vulkan {

struct Access {
  VkPipelineStageFlags stages;
  VkAccessFlags reads;
  VkAccessFlags writes;
};

inline constexpr Access kKernels = {VK_PIPELINE_STAGE_COMPUTE_SHADER_BIT, VK_ACCESS_SHADER_READ_BIT,
                                    VK_ACCESS_SHADER_WRITE_BIT};
inline constexpr Access kCopies = {VK_PIPELINE_STAGE_TRANSFER_BIT, VK_ACCESS_TRANSFER_READ_BIT,
                                   VK_ACCESS_TRANSFER_WRITE_BIT};
inline constexpr Access kAllWork = {kKernels.stages | kCopies.stages, kKernels.reads | kCopies.reads,
                                    kKernels.writes | kCopies.writes};
inline constexpr Access kHostReads = {VK_PIPELINE_STAGE_HOST_BIT, VK_ACCESS_HOST_READ_BIT, 0};

void record_barrier(const Device& device, VkCommandBuffer commands, const Access& before,
                    const Access& after);

class Commands {
 public:
  explicit Commands(const Device& device);

  VkCommandBuffer handle() const { return buffer_; }

  // Discards what was recorded. Work of the kind `first` then sees all that was submitted before.
  void begin(const Access& first);
  void barrier(const Access& before, const Access& after) { record_barrier(device_, buffer_, before, after); }
  void copy(VkBuffer from, VkBuffer to, const VkBufferCopy& region);
  void end();

 private:
  const Device& device_;
  Owned<VkCommandPool> pool_;
  VkCommandBuffer buffer_ = VK_NULL_HANDLE;
};

}  // namespace kiln::vulkan
