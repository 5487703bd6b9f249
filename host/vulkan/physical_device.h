// Which devices can run Kiln, and their facts.
#pragma once

#include <vector>

#include "host/backend.h"
#include "host/vulkan/instance.h"

namespace kiln::vulkan {

struct PhysicalDevice {
  VkPhysicalDevice handle = VK_NULL_HANDLE;
  DeviceDescription description;
  uint32_t queue_family = 0;
  uint32_t clock_bits = 0;
  double tick_seconds = 0;
  uint64_t max_allocation_size = 0;
  VkPhysicalDeviceProperties properties{};
  VkPhysicalDeviceMemoryProperties memory{};
  bool has_pipeline_robustness = false;
  bool is_portability_subset = false;
  // Whether a pipeline can ask for the reported subgroup size, and for how many such subgroups at most.
  bool can_fix_subgroup_size = false;
  uint32_t max_fixed_subgroups = 0;

  bool has_matrices() const { return (description.facts.features & pack::kCooperativeMatrix) != 0; }
};

// Best first: discrete, integrated, virtual, then software. Throws if there is none.
std::vector<PhysicalDevice> find_physical_devices(const Instance& instance);

// The features that the matrix kernels need, chained for a query or for creating a device.
struct MatrixFeatures {
  explicit MatrixFeatures(VkBool32 value);
  MatrixFeatures(const MatrixFeatures&) = delete;
  MatrixFeatures& operator=(const MatrixFeatures&) = delete;

  bool all_present() const;

  VkPhysicalDeviceCooperativeMatrixFeaturesKHR matrices;
  VkPhysicalDeviceVulkan13Features vulkan13;
  VkPhysicalDeviceVulkan12Features vulkan12;
  VkPhysicalDeviceVulkan11Features vulkan11;
  VkPhysicalDeviceFeatures2 chain;
};

}  // namespace kiln::vulkan
