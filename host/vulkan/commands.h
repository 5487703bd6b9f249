// A command buffer with its own pool and fence, so that threads never share one.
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
inline constexpr Access kHostReads = {VK_PIPELINE_STAGE_HOST_BIT, VK_ACCESS_HOST_READ_BIT, 0};

class Commands {
 public:
  explicit Commands(const Device& device);

  // Discards what was recorded. Work of the kind `first` then sees all that was submitted before.
  VkCommandBuffer begin(const Access& first);
  void barrier(const Access& before, const Access& after);
  void end();
  // Submits and waits.
  void run();

 private:
  const Device& device_;
  Owned<VkCommandPool> pool_;
  Owned<VkFence> fence_;
  VkCommandBuffer buffer_ = VK_NULL_HANDLE;
};

}  // namespace kiln::vulkan
