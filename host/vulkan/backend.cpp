#include "host/vulkan/backend.h"

#include "host/vulkan/compiler.h"
#include "host/vulkan/memory.h"
#include "host/vulkan/sequence.h"

namespace kiln::vulkan {
namespace {

class VulkanBackend final : public Backend {
 public:
  VulkanBackend(std::shared_ptr<Instance> instance, const PhysicalDevice& physical, Statistics& statistics)
      : device_(std::move(instance), physical, statistics), compiler_(device_), queue_(device_) {}

  std::unique_ptr<Memory> allocate(uint64_t size) override {
    return std::make_unique<DeviceMemory>(device_, queue_, size);
  }

  Compiler& compiler() override { return compiler_; }

  std::unique_ptr<Sequence> record(const Script& script) override {
    return std::make_unique<RecordedSequence>(device_, queue_, script);
  }

 private:
  Device device_;
  PipelineCompiler compiler_;
  Queue queue_;
};

// The loader unloads drivers with their last instance, and NVIDIA's fails to load after some dozens of times.
// So one instance lives, and is never destroyed: at exit its driver may already be gone.
std::shared_ptr<Instance> open_instance(bool validate) {
  static const auto* const lasting = new std::shared_ptr(std::make_shared<Instance>(system_loader(), false));
  return validate ? std::make_shared<Instance>(system_loader(), true) : *lasting;
}

class VulkanPlatform final : public Platform {
 public:
  explicit VulkanPlatform(bool validate)
      : instance_(open_instance(validate)), devices_(find_physical_devices(*instance_)) {}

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
