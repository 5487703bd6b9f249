#include "host/vulkan/encoder.h"

#include "host/vulkan/memory.h"
#include "host/vulkan/pipeline.h"

namespace kiln::vulkan {

void CommandEncoder::zero_counters(VkCommandBuffer commands, const Range& counters) const {
  record_barrier(device_, commands, kAllWork, kCopies);
  device_.vk().vkCmdFillBuffer(commands, buffer_of(counters), counters.offset, counters.size, 0);
  record_barrier(device_, commands, kAllWork, kKernels);
}

void CommandEncoder::encode(const Script& script, size_t first, size_t end, void* commands) {
  if (first == end) return;
  descriptors_.prepare(std::span(script.dispatches).first(end));

  // Nothing fails from here on. After a jump, the script's barriers say nothing of what came just before, and
  // the piece that zeroed the counters may never run.
  const bool jumps = first != resume_;
  if (jumps) counters_are_zeroed_ = false;
  resume_ = end;

  const DeviceFunctions& vk = device_.vk();
  auto* const buffer = static_cast<VkCommandBuffer>(commands);
  for (size_t i = first; i < end; ++i) {
    const BoundDispatch& dispatch = script.dispatches[i];
    const auto& pipeline = static_cast<const ComputePipeline&>(*dispatch.pipeline);
    if (i == first || dispatch.pipeline != script.dispatches[i - 1].pipeline)
      vk.vkCmdBindPipeline(buffer, VK_PIPELINE_BIND_POINT_COMPUTE, pipeline.handle());
    descriptors_.bind(buffer, dispatch, i);
    vk.vkCmdPushConstants(buffer, pipeline.layout().handle(), VK_SHADER_STAGE_COMPUTE_BIT, 0,
                          static_cast<uint32_t>(dispatch.parameters().size_bytes()),
                          dispatch.parameters().data());

    // The validation layer cannot tell that the parts of a grid write different bytes of their bindings.
    const bool waits =
        dispatch.has_barrier || (jumps && i == first) || (dispatch.continues_grid && device_.is_validated());
    // Each whole grid leaves the counters at zero, and its later parts count on from the earlier ones.
    if (device_.is_borrowed() && dispatch.counts && !dispatch.continues_grid && !counters_are_zeroed_) {
      zero_counters(buffer, script.counters);
      counters_are_zeroed_ = true;
    } else if (waits) {
      record_barrier(device_, buffer, kKernels, kKernels);
    }
    vk.vkCmdDispatch(buffer, dispatch.workgroups[0], dispatch.workgroups[1], dispatch.workgroups[2]);
  }
}

void CommandEncoder::rewind() noexcept {
  descriptors_.rewind();
  resume_ = 0;
  counters_are_zeroed_ = false;
}

}  // namespace kiln::vulkan
