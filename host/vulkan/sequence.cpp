#include "host/vulkan/sequence.h"

#include <cstring>

#include "host/vulkan/memory.h"
#include "host/vulkan/pipeline.h"

namespace kiln::vulkan {
namespace {

const ComputePipeline& pipeline_of(const BoundDispatch& dispatch) {
  return static_cast<const ComputePipeline&>(*dispatch.pipeline);
}

VkBuffer buffer_of(const Range& range) { return static_cast<const DeviceMemory*>(range.memory)->buffer(); }

void fill_set(const Device& device, VkDescriptorSet set, std::span<const Range> bindings) {
  std::array<VkDescriptorBufferInfo, pack::kMaxBuffers> buffers{};
  for (size_t i = 0; i < bindings.size(); ++i)
    buffers[i] = {buffer_of(bindings[i]), bindings[i].offset, bindings[i].size};
  // One write runs on through consecutive bindings.
  const VkWriteDescriptorSet write{.sType = VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET,
                                   .dstSet = set,
                                   .descriptorCount = static_cast<uint32_t>(bindings.size()),
                                   .descriptorType = VK_DESCRIPTOR_TYPE_STORAGE_BUFFER,
                                   .pBufferInfo = buffers.data()};
  device.vk().vkUpdateDescriptorSets(device.handle(), 1, &write, 0, nullptr);
}

}  // namespace

std::vector<VkDescriptorSet> RecordedSequence::allocate_sets(std::span<const BoundDispatch> dispatches) {
  if (dispatches.empty()) return {};
  const DeviceFunctions& vk = device_.vk();
  VkDescriptorPoolSize buffers{.type = VK_DESCRIPTOR_TYPE_STORAGE_BUFFER};
  std::vector<VkDescriptorSetLayout> layouts;
  for (const BoundDispatch& dispatch : dispatches) {
    buffers.descriptorCount += static_cast<uint32_t>(dispatch.bindings().size());
    layouts.push_back(pipeline_of(dispatch).layout().set_layout());
  }
  const VkDescriptorPoolCreateInfo pool{.sType = VK_STRUCTURE_TYPE_DESCRIPTOR_POOL_CREATE_INFO,
                                        .maxSets = static_cast<uint32_t>(layouts.size()),
                                        .poolSizeCount = 1,
                                        .pPoolSizes = &buffers};
  device_.create(pool_, "create a descriptor pool", vk.vkCreateDescriptorPool, vk.vkDestroyDescriptorPool,
                 &pool);

  std::vector<VkDescriptorSet> sets(layouts.size());
  const VkDescriptorSetAllocateInfo info{.sType = VK_STRUCTURE_TYPE_DESCRIPTOR_SET_ALLOCATE_INFO,
                                         .descriptorPool = pool_.get(),
                                         .descriptorSetCount = pool.maxSets,
                                         .pSetLayouts = layouts.data()};
  device_.check(vk.vkAllocateDescriptorSets(device_.handle(), &info, sets.data()),
                "allocate descriptor sets");
  return sets;
}

void RecordedSequence::record_dispatches(std::span<const BoundDispatch> dispatches) {
  const DeviceFunctions& vk = device_.vk();
  const std::vector<VkDescriptorSet> sets = allocate_sets(dispatches);
  VkCommandBuffer commands = commands_.handle();
  for (size_t i = 0; i < dispatches.size(); ++i) {
    const BoundDispatch& dispatch = dispatches[i];
    const ComputePipeline& pipeline = pipeline_of(dispatch);
    fill_set(device_, sets[i], dispatch.bindings());
    if (i == 0 || dispatch.pipeline != dispatches[i - 1].pipeline) {
      vk.vkCmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_COMPUTE, pipeline.handle());
    }
    vk.vkCmdBindDescriptorSets(commands, VK_PIPELINE_BIND_POINT_COMPUTE, pipeline.layout().handle(), 0, 1,
                               &sets[i], 0, nullptr);
    vk.vkCmdPushConstants(commands, pipeline.layout().handle(), VK_SHADER_STAGE_COMPUTE_BIT, 0,
                          static_cast<uint32_t>(dispatch.parameters().size_bytes()),
                          dispatch.parameters().data());
    // The validation layer cannot tell that the parts of a grid write different bytes of their bindings.
    if (dispatch.has_barrier || (dispatch.continues_grid && device_.is_validated())) {
      commands_.barrier(kKernels, kKernels);
    }
    vk.vkCmdDispatch(commands, dispatch.workgroups[0], dispatch.workgroups[1], dispatch.workgroups[2]);
    if (timestamps_) timestamps_->mark(commands, i);
  }
}

void RecordedSequence::record_downloads() {
  uint64_t size = 0;
  for (const Download& download : downloads_) size += download.source.size;
  downloaded_.emplace(device_, size, Allocation::Place::kHost);

  commands_.barrier(kAllWork, kCopies);
  for (uint64_t at = 0; const auto& [source, destination] : downloads_) {
    commands_.copy(buffer_of(source), downloaded_->buffer(), {source.offset, at, source.size});
    at += source.size;
  }
  commands_.barrier(kCopies, kHostReads);
}

RecordedSequence::RecordedSequence(const Device& device, Queue& queue, const Script& script)
    : device_(device),
      queue_(queue),
      downloads_(script.downloads),
      commands_(device),
      fence_(std::make_shared<Fence>(device)) {
  commands_.begin(kKernels);
  if (script.is_timed) timestamps_.emplace(device, script.dispatches.size()).start(commands_.handle());
  record_dispatches(script.dispatches);
  if (!downloads_.empty()) record_downloads();
  commands_.end();
}

void RecordedSequence::wait() {
  device_.check(fence_->wait(), "run a program");
  if (timestamps_) timestamps_->fetch();
  for (uint64_t at = 0; const auto& [source, destination] : downloads_) {
    std::memcpy(destination, downloaded_->mapped() + at, source.size);
    at += source.size;
  }
}

}  // namespace kiln::vulkan
