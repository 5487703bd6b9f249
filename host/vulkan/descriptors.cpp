#include "host/vulkan/descriptors.h"

#include <algorithm>

#include "host/vulkan/memory.h"
#include "host/vulkan/pipeline.h"

namespace kiln::vulkan {
namespace {

constexpr size_t kFewestNewSets = 4;
constexpr size_t kMostNewSets = 1024;

const Layout& layout_of(const BoundDispatch& dispatch) {
  return static_cast<const ComputePipeline&>(*dispatch.pipeline).layout();
}

// Calls `use` with one write for each binding.
template <class Use>
void describe_buffers(const BoundDispatch& dispatch, VkDescriptorSet set, const Use& use) {
  std::array<VkDescriptorBufferInfo, pack::kMaxBuffers> buffers;
  std::array<VkWriteDescriptorSet, pack::kMaxBuffers> writes;
  for (uint32_t i = 0; const Range& range : dispatch.bindings()) {
    buffers[i] = {buffer_of(range), range.offset, range.size};
    writes[i] = {.sType = VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET,
                 .dstSet = set,
                 .dstBinding = i,
                 .descriptorCount = 1,
                 .descriptorType = VK_DESCRIPTOR_TYPE_STORAGE_BUFFER,
                 .pBufferInfo = &buffers[i]};
    ++i;
  }
  use(writes.data());
}

}  // namespace

void Descriptors::restock(Stock& stock, const BoundDispatch& dispatch) {
  const DeviceFunctions& vk = device_.vk();
  const auto count = static_cast<uint32_t>(std::clamp(stock.sets.size(), kFewestNewSets, kMostNewSets));
  const VkDescriptorPoolSize buffers{VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, count * dispatch.binding_count};
  const VkDescriptorPoolCreateInfo size{.sType = VK_STRUCTURE_TYPE_DESCRIPTOR_POOL_CREATE_INFO,
                                        .maxSets = count,
                                        .poolSizeCount = 1,
                                        .pPoolSizes = &buffers};
  // It joins the others only once its sets are in stock.
  std::forward_list<Owned<VkDescriptorPool>> pool(1);
  device_.create(pool.front(), "create a descriptor pool", vk.vkCreateDescriptorPool,
                 vk.vkDestroyDescriptorPool, &size);

  const std::vector layouts(count, layout_of(dispatch).set_layout());
  std::vector<VkDescriptorSet> sets(count);
  const VkDescriptorSetAllocateInfo info{.sType = VK_STRUCTURE_TYPE_DESCRIPTOR_SET_ALLOCATE_INFO,
                                         .descriptorPool = pool.front().get(),
                                         .descriptorSetCount = count,
                                         .pSetLayouts = layouts.data()};
  device_.check(vk.vkAllocateDescriptorSets(device_.handle(), &info, sets.data()),
                "allocate descriptor sets");
  stock.sets.insert(stock.sets.end(), sets.begin(), sets.end());
  pools_.splice_after(pools_.before_begin(), pool);
}

void Descriptors::prepare(std::span<const BoundDispatch> dispatches) {
  if (device_.pushes_descriptors()) return;
  while (sets_.size() < dispatches.size()) {
    const BoundDispatch& dispatch = dispatches[sets_.size()];
    Stock& stock = stocks_[dispatch.binding_count];
    if (stock.used == stock.sets.size()) restock(stock, dispatch);
    sets_.push_back(stock.sets[stock.used]);
    ++stock.used;
    describe_buffers(dispatch, sets_.back(), [&](const VkWriteDescriptorSet* writes) {
      device_.vk().vkUpdateDescriptorSets(device_.handle(), dispatch.binding_count, writes, 0, nullptr);
    });
  }
}

void Descriptors::bind(VkCommandBuffer commands, const BoundDispatch& dispatch, size_t index) const {
  const DeviceFunctions& vk = device_.vk();
  VkPipelineLayout layout = layout_of(dispatch).handle();
  if (!device_.pushes_descriptors()) {
    vk.vkCmdBindDescriptorSets(commands, VK_PIPELINE_BIND_POINT_COMPUTE, layout, 0, 1, &sets_[index], 0,
                               nullptr);
    return;
  }
  describe_buffers(dispatch, VK_NULL_HANDLE, [&](const VkWriteDescriptorSet* writes) {
    vk.vkCmdPushDescriptorSetKHR(commands, VK_PIPELINE_BIND_POINT_COMPUTE, layout, 0, dispatch.binding_count,
                                 writes);
  });
}

void Descriptors::rewind() noexcept {
  sets_.clear();
  for (Stock& stock : stocks_) stock.used = 0;
}

}  // namespace kiln::vulkan
