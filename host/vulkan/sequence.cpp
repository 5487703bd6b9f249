#include "host/vulkan/sequence.h"

#include "host/vulkan/memory.h"
#include "host/vulkan/pipeline.h"

namespace kiln::vulkan {
namespace {

const ComputePipeline& pipeline_of(const BoundDispatch& dispatch) {
  return static_cast<const ComputePipeline&>(*dispatch.pipeline);
}

void fill_set(const Device& device, VkDescriptorSet set, std::span<const Binding> bindings,
              VkBuffer placeholder) {
  std::array<VkDescriptorBufferInfo, pack::kMaxBuffers> buffers{};
  for (size_t i = 0; i < bindings.size(); ++i) {
    const auto* memory = static_cast<const DeviceMemory*>(bindings[i].memory);
    buffers[i] = memory == nullptr
                     ? VkDescriptorBufferInfo{placeholder, 0, VK_WHOLE_SIZE}
                     : VkDescriptorBufferInfo{memory->buffer(), bindings[i].offset, bindings[i].size};
  }
  // One write runs on through consecutive bindings.
  const VkWriteDescriptorSet write{.sType = VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET,
                                   .dstSet = set,
                                   .descriptorCount = static_cast<uint32_t>(bindings.size()),
                                   .descriptorType = VK_DESCRIPTOR_TYPE_STORAGE_BUFFER,
                                   .pBufferInfo = buffers.data()};
  device.vk().vkUpdateDescriptorSets(device.handle(), 1, &write, 0, nullptr);
}

}  // namespace

std::vector<VkDescriptorSet> RecordedSequence::allocate_sets(const Device& device,
                                                             std::span<const BoundDispatch> dispatches) {
  if (dispatches.empty()) return {};
  const VolkDeviceTable& vk = device.vk();
  VkDescriptorPoolSize buffers{.type = VK_DESCRIPTOR_TYPE_STORAGE_BUFFER};
  std::vector<VkDescriptorSetLayout> layouts;
  for (const BoundDispatch& dispatch : dispatches) {
    buffers.descriptorCount += static_cast<uint32_t>(dispatch.bindings.size());
    layouts.push_back(pipeline_of(dispatch).set_layout());
  }
  const VkDescriptorPoolCreateInfo pool{.sType = VK_STRUCTURE_TYPE_DESCRIPTOR_POOL_CREATE_INFO,
                                        .maxSets = static_cast<uint32_t>(layouts.size()),
                                        .poolSizeCount = 1,
                                        .pPoolSizes = &buffers};
  device.create(pool_, "create a descriptor pool", vk.vkCreateDescriptorPool, vk.vkDestroyDescriptorPool,
                &pool);

  std::vector<VkDescriptorSet> sets(layouts.size());
  const VkDescriptorSetAllocateInfo info{.sType = VK_STRUCTURE_TYPE_DESCRIPTOR_SET_ALLOCATE_INFO,
                                         .descriptorPool = pool_.get(),
                                         .descriptorSetCount = pool.maxSets,
                                         .pSetLayouts = layouts.data()};
  device.check(vk.vkAllocateDescriptorSets(device.handle(), &info, sets.data()), "allocate descriptor sets");
  return sets;
}

RecordedSequence::RecordedSequence(const Device& device, std::span<const BoundDispatch> dispatches,
                                   VkBuffer placeholder)
    : commands_(device) {
  const VolkDeviceTable& vk = device.vk();
  const std::vector<VkDescriptorSet> sets = allocate_sets(device, dispatches);
  VkCommandBuffer commands = commands_.begin(kKernels);
  for (size_t i = 0; i < dispatches.size(); ++i) {
    const BoundDispatch& dispatch = dispatches[i];
    const ComputePipeline& pipeline = pipeline_of(dispatch);
    fill_set(device, sets[i], dispatch.bindings, placeholder);
    if (i == 0 || dispatch.pipeline != dispatches[i - 1].pipeline) {
      vk.vkCmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_COMPUTE, pipeline.handle());
    }
    vk.vkCmdBindDescriptorSets(commands, VK_PIPELINE_BIND_POINT_COMPUTE, pipeline.layout(), 0, 1, &sets[i], 0,
                               nullptr);
    vk.vkCmdPushConstants(commands, pipeline.layout(), VK_SHADER_STAGE_COMPUTE_BIT, 0,
                          static_cast<uint32_t>(std::span(dispatch.parameters).size_bytes()),
                          dispatch.parameters.data());
    if (i != 0) commands_.barrier(kKernels, kKernels);
    vk.vkCmdDispatch(commands, dispatch.workgroups[0], dispatch.workgroups[1], dispatch.workgroups[2]);
  }
  commands_.end();
}

}  // namespace kiln::vulkan
