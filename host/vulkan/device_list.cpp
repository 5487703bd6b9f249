#include "host/vulkan/device_list.h"

#include <algorithm>
#include <array>
#include <string_view>
#include <utility>

#include "dispatchers/error.h"

namespace kiln::vulkan {
namespace {

constexpr std::array<std::string_view, 4> kKindsBestFirst = {"discrete", "integrated", "virtual", "software"};

// One driver may give twin GPUs the same UUID, so only different drivers count.
bool is_same_gpu(const PhysicalDevice& first, const PhysicalDevice& second) {
  return first.driver_id != second.driver_id && first.uuid == second.uuid &&
         first.uuid != decltype(first.uuid){};
}

// A native driver beats one that translates to another API, and then one with matrices wins.
std::pair<bool, bool> driver_merit(const PhysicalDevice& device) {
  return {device.driver_id != VK_DRIVER_ID_MESA_DOZEN, !device.description.facts.matrix_shapes.empty()};
}

void add_once(std::vector<PhysicalDevice>& devices, PhysicalDevice device) {
  const auto same =
      std::ranges::find_if(devices, [&](const auto& each) { return is_same_gpu(each, device); });
  if (same == devices.end()) {
    devices.push_back(std::move(device));
  } else if (driver_merit(device) > driver_merit(*same)) {
    *same = std::move(device);
  }
}

}  // namespace

std::vector<PhysicalDevice> list_devices(const Instance& instance) {
  const auto handles =
      enumerate(VkPhysicalDevice{}, instance.vk().vkEnumeratePhysicalDevices, instance.handle());
  require_support(!handles.empty(), "Vulkan has no device");
  std::vector<PhysicalDevice> usable;
  std::string lacks;
  for (VkPhysicalDevice handle : handles) {
    try {
      add_once(usable, describe_device(instance, handle));
    } catch (const Error& error) {
      if (error.status() != KILN_UNSUPPORTED) throw;
      lacks += fmt::format("{}{}", lacks.empty() ? "" : "; ", error.what());
    }
  }
  require_support(!usable.empty(), "no device can run Kiln: {}", lacks);

  std::vector<PhysicalDevice> devices;
  for (const std::string_view kind : kKindsBestFirst) {
    for (const PhysicalDevice& device : usable) {
      if (device.description.kind == kind) devices.push_back(device);
    }
  }
  return devices;
}

}  // namespace kiln::vulkan
