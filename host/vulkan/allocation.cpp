#include "host/vulkan/allocation.h"

#include "dispatchers/error.h"

namespace kiln::vulkan {
namespace {

// Vulkan lists the plainest types first, so the first match is the best.
uint32_t find_memory_type(const PhysicalDevice& device, uint32_t allowed, Allocation::Place place) {
  constexpr VkMemoryPropertyFlags kMappable =
      VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT | VK_MEMORY_PROPERTY_HOST_COHERENT_BIT;
  const bool on_host = place == Allocation::Place::kHost;
  const VkMemoryPropertyFlags needed =
      on_host ? kMappable : VkMemoryPropertyFlags{VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT};
  // The CPU reads uncached memory very slowly.
  const VkMemoryPropertyFlags preferred = on_host ? needed | VK_MEMORY_PROPERTY_HOST_CACHED_BIT : needed;
  for (const VkMemoryPropertyFlags flags : {preferred, needed}) {
    for (uint32_t type = 0; type < device.memory.memoryTypeCount; ++type) {
      if ((allowed >> type & 1) != 0 && (device.memory.memoryTypes[type].propertyFlags & flags) == flags)
        return type;
    }
  }
  throw Error(KILN_UNSUPPORTED, "the device has no suitable memory for a buffer");
}

void require_room(uint64_t size, uint64_t most) {
  if (size <= most) return;
  throw Error(KILN_OUT_OF_MEMORY,
              fmt::format("cannot allocate {} bytes: the device's limit is {}", size, most));
}

}  // namespace

Allocation::Allocation(const Device& device, uint64_t size, Place place)
    : statistics_(device.statistics()),
      counted_as_(place == Place::kHost ? &kiln_statistics::staging_bytes : &kiln_statistics::device_bytes) {
  const DeviceFunctions& vk = device.vk();
  const PhysicalDevice& physical = device.physical();
  require_room(size, physical.max_allocation_size);
  const VkBufferCreateInfo buffer{.sType = VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO,
                                  .size = size,
                                  .usage = VK_BUFFER_USAGE_STORAGE_BUFFER_BIT |
                                           VK_BUFFER_USAGE_TRANSFER_SRC_BIT |
                                           VK_BUFFER_USAGE_TRANSFER_DST_BIT};
  device.create(buffer_, "create a buffer", vk.vkCreateBuffer, vk.vkDestroyBuffer, &buffer);

  VkMemoryRequirements needs{};
  vk.vkGetBufferMemoryRequirements(device.handle(), buffer_.get(), &needs);
  const VkMemoryAllocateInfo memory{
      .sType = VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO,
      .allocationSize = needs.size,
      .memoryTypeIndex = find_memory_type(physical, needs.memoryTypeBits, place)};
  require_room(
      needs.size,
      physical.memory.memoryHeaps[physical.memory.memoryTypes[memory.memoryTypeIndex].heapIndex].size);
  device.create(memory_, "allocate a buffer", vk.vkAllocateMemory, vk.vkFreeMemory, &memory);
  device.check(vk.vkBindBufferMemory(device.handle(), buffer_.get(), memory_.get(), 0), "bind a buffer");
  if (place == Place::kHost) {
    device.check(vk.vkMapMemory(device.handle(), memory_.get(), 0, VK_WHOLE_SIZE, 0, &mapped_),
                 "map a buffer");
  }
  size_ = needs.size;
  statistics_.add(counted_as_, size_);
  statistics_.add(&kiln_statistics::allocations);
}

}  // namespace kiln::vulkan
