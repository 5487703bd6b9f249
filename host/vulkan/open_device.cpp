#include "host/vulkan/open_device.h"

#include "dispatchers/error.h"
#include "host/vulkan/sequence.h"

namespace kiln::vulkan {

OpenDevice::OpenDevice(std::shared_ptr<Instance> instance, const PhysicalDevice& physical,
                       Statistics& statistics, const BorrowedHandles& borrowed)
    : device_(std::move(instance), physical, statistics, borrowed),
      compiler_(device_),
      queue_(device_),
      counters_(*this) {}

std::unique_ptr<Memory> OpenDevice::allocate(uint64_t size) {
  return std::make_unique<DeviceMemory>(device_, queue_, size);
}

std::unique_ptr<Sequence> OpenDevice::record(const Script& script) {
  return std::make_unique<RecordedSequence>(device_, queue_.get("run a program"), script);
}

std::unique_ptr<Encoder> OpenDevice::make_encoder() {
  return device_.is_borrowed() ? std::make_unique<CommandEncoder>(device_) : nullptr;
}

std::shared_ptr<Memory> OpenDevice::wrap(VkBuffer buffer, uint64_t size) {
  require(device_.is_borrowed(), "only a borrowed context wraps buffers");
  require(buffer != VK_NULL_HANDLE, "buffer is NULL");
  VkMemoryRequirements held{};
  device_.vk().vkGetBufferMemoryRequirements(device_.handle(), buffer, &held);
  require(size <= held.size, "the size is {}, but the buffer holds at most {} bytes", size, held.size);
  return wraps_.memory_of(buffer);
}

}  // namespace kiln::vulkan
