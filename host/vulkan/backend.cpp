#include "host/vulkan/backend.h"

#include "host/exit.h"
#include "host/vulkan/borrowing.h"
#include "host/vulkan/device_list.h"
#include "host/vulkan/open_device.h"

namespace kiln::vulkan {
namespace {

// The loader unloads drivers with their last instance, and NVIDIA's fails to load after some dozens of times.
// So one instance lives, and is never destroyed: at exit its driver may already be gone.
std::shared_ptr<Instance> open_instance(bool validate) {
  static const auto* const lasting = new std::shared_ptr(std::make_shared<Instance>(system_loader(), false));
  return validate ? std::make_shared<Instance>(system_loader(), true) : *lasting;
}

class VulkanPlatform final : public Platform {
 public:
  explicit VulkanPlatform(std::shared_ptr<Instance> instance)
      : instance_(std::move(instance)), devices_(list_devices(*instance_)) {}

  std::vector<DeviceDescription> devices() const override {
    std::vector<DeviceDescription> descriptions;
    descriptions.reserve(devices_.size());
    for (const PhysicalDevice& device : devices_) descriptions.push_back(device.description);
    return descriptions;
  }

  std::unique_ptr<Backend> open(uint32_t index, Statistics& statistics) const override {
    auto device = std::make_unique<OpenDevice>(instance_, devices_.at(index), statistics);
    watch_for_exit();
    return device;
  }

 private:
  std::shared_ptr<Instance> instance_;
  std::vector<PhysicalDevice> devices_;
};

}  // namespace

std::unique_ptr<Platform> open_platform(bool validate) {
  return std::make_unique<VulkanPlatform>(open_instance(validate));
}

std::unique_ptr<Platform> open_platform(PFN_vkGetInstanceProcAddr loader, bool validate) {
  return std::make_unique<VulkanPlatform>(std::make_shared<Instance>(loader, validate));
}

}  // namespace kiln::vulkan
