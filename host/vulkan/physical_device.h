// Which devices can run Kiln, and their facts.
#pragma once

#include <array>
#include <vector>

#include "host/backend.h"
#include "host/vulkan/features.h"
#include "kiln/vulkan.h"

namespace kiln::vulkan {

struct PhysicalDevice {
  VkPhysicalDevice handle = VK_NULL_HANDLE;
  DeviceDescription description;
  uint32_t api_version = 0;  // The lesser of its own and the instance's.
  uint32_t features = 0;     // Feature bits: those that Kiln uses, and so has enabled or found enabled.
  uint32_t queue_family = 0;
  uint32_t clock_bits = 0;
  double tick_seconds = 0;
  uint64_t max_allocation_size = 0;
  VkPhysicalDeviceProperties properties{};
  VkPhysicalDeviceMemoryProperties memory{};
  // One GPU has the same UUID under every driver. The driver is 0 where it does not say.
  std::array<uint8_t, VK_UUID_SIZE> uuid{};
  VkDriverId driver_id{};
  // Whether a pipeline can ask for the reported subgroup size, and for how many such subgroups at most.
  bool can_fix_subgroup_size = false;
  uint32_t max_fixed_subgroups = 0;

  bool has_pipeline_robustness() const { return (features & kPipelineRobustness) != 0; }
};

// Where the host's and the device's memory are one: the types that serve both, a bit each. Otherwise 0.
uint32_t unified_memory_types(const PhysicalDevice& device);

// These two throw if the device cannot run even the nosubgroup path. A borrowed one has only what was
// enabled.
PhysicalDevice describe_device(const Instance& instance, VkPhysicalDevice handle);
PhysicalDevice describe_borrowed_device(const Instance& instance, const kiln_vulkan_device& borrowed);

}  // namespace kiln::vulkan
