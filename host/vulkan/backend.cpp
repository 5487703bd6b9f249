#include "host/vulkan/backend.h"

#include "host/vulkan/memory.h"
#include "host/vulkan/pipeline.h"
#include "host/vulkan/sequence.h"

namespace kiln::vulkan {
namespace {

class VulkanBackend final : public Backend {
 public:
  VulkanBackend(std::shared_ptr<Instance> instance, const PhysicalDevice& physical, Statistics& statistics)
      : device_(std::move(instance), physical, statistics), queue_(device_) {}

  std::unique_ptr<Memory> allocate(uint64_t size) override {
    return std::make_unique<DeviceMemory>(device_, queue_, size);
  }

  std::unique_ptr<Pipeline> compile(const pack::Reader& pack, const pack::KernelCall& call) override {
    return std::make_unique<ComputePipeline>(
        device_, pack.unpack(call.variant->name, call.variant->interface_hash), call);
  }

  std::unique_ptr<Sequence> record(const Script& script) override {
    return std::make_unique<RecordedSequence>(device_, queue_, script);
  }

 private:
  Device device_;
  Queue queue_;
};

class VulkanPlatform final : public Platform {
 public:
  explicit VulkanPlatform(bool validate)
      : instance_(std::make_shared<Instance>(validate)), devices_(find_physical_devices(*instance_)) {}

  std::vector<DeviceDescription> devices() const override {
    std::vector<DeviceDescription> descriptions;
    descriptions.reserve(devices_.size());
    for (const PhysicalDevice& device : devices_) descriptions.push_back(device.description);
    return descriptions;
  }

  std::unique_ptr<Backend> open(uint32_t index, Statistics& statistics) const override {
    return std::make_unique<VulkanBackend>(instance_, devices_.at(index), statistics);
  }

 private:
  std::shared_ptr<Instance> instance_;
  std::vector<PhysicalDevice> devices_;
};

}  // namespace

std::unique_ptr<Platform> open_platform(bool validate) { return std::make_unique<VulkanPlatform>(validate); }

}  // namespace kiln::vulkan
