#include "host/vulkan/physical_device.h"

#include <algorithm>
#include <array>
#include <optional>
#include <string_view>

#include "dispatchers/error.h"

namespace kiln::vulkan {
namespace {

constexpr std::array<std::string_view, 4> kKindsBestFirst = {"discrete", "integrated", "virtual", "software"};

const char* kind_of(VkPhysicalDeviceType type) {
  switch (type) {
    case VK_PHYSICAL_DEVICE_TYPE_DISCRETE_GPU:
      return "discrete";
    case VK_PHYSICAL_DEVICE_TYPE_INTEGRATED_GPU:
      return "integrated";
    case VK_PHYSICAL_DEVICE_TYPE_CPU:
      return "software";
    default:
      return "virtual";
  }
}

class Query {
 public:
  Query(const Instance& instance, VkPhysicalDevice device)
      : vk_(instance.vk()),
        device_(device),
        extensions_(
            enumerate(VkExtensionProperties{}, vk_.vkEnumerateDeviceExtensionProperties, device, nullptr)),
        families_(
            enumerate(VkQueueFamilyProperties{}, vk_.vkGetPhysicalDeviceQueueFamilyProperties, device)) {
    vk_.vkGetPhysicalDeviceProperties(device, &core_);
  }

  // Empty if the device cannot run even the nosubgroup path.
  std::optional<PhysicalDevice> describe() const {
    const std::optional<uint32_t> family = queue_family();
    if (!family || core_.apiVersion < VK_API_VERSION_1_1 ||
        core_.limits.maxPerStageDescriptorStorageBuffers < pack::kMaxBuffers) {
      return {};
    }
    const uint32_t clock_bits = families_[*family].timestampValidBits;
    PhysicalDevice device{
        .handle = device_,
        .description = {core_.deviceName, driver(), kind_of(core_.deviceType), facts(), clock_bits != 0},
        .queue_family = *family,
        .clock_bits = clock_bits,
        .tick_seconds = core_.limits.timestampPeriod * 1e-9,
        .max_allocation_size = properties<VkPhysicalDeviceMaintenance3Properties>(
                                   VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_MAINTENANCE_3_PROPERTIES)
                                   .maxMemoryAllocationSize,
        .properties = core_,
        .has_pipeline_robustness = has_pipeline_robustness(),
        .is_portability_subset = has("VK_KHR_portability_subset")};
    vk_.vkGetPhysicalDeviceMemoryProperties(device_, &device.memory);
    if (has_matrix_features()) add_matrices(device);
    return device;
  }

 private:
  bool has(const char* extension) const { return has_extension(extensions_, extension); }

  template <class Properties>
  Properties properties(VkStructureType type) const {
    Properties wanted{.sType = type};
    VkPhysicalDeviceProperties2 all{.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PROPERTIES_2,
                                    .pNext = &wanted};
    vk_.vkGetPhysicalDeviceProperties2(device_, &all);
    return wanted;
  }

  // A compute-only queue leaves the graphics queue to the display.
  std::optional<uint32_t> queue_family() const {
    std::optional<uint32_t> found;
    for (uint32_t i = 0; i < families_.size(); ++i) {
      if ((families_[i].queueFlags & VK_QUEUE_COMPUTE_BIT) == 0) continue;
      if ((families_[i].queueFlags & VK_QUEUE_GRAPHICS_BIT) == 0) return i;
      if (!found) found = i;
    }
    return found;
  }

  std::string driver() const {
    if (core_.apiVersion < VK_API_VERSION_1_2 && !has(VK_KHR_DRIVER_PROPERTIES_EXTENSION_NAME)) {
      return fmt::format("version {:#x}", core_.driverVersion);
    }
    const auto named =
        properties<VkPhysicalDeviceDriverProperties>(VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_DRIVER_PROPERTIES);
    return fmt::format("{} {}", named.driverName, named.driverInfo);
  }

  uint32_t compute_units() const {
    if (has(VK_NV_SHADER_SM_BUILTINS_EXTENSION_NAME)) {
      return properties<VkPhysicalDeviceShaderSMBuiltinsPropertiesNV>(
                 VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SHADER_SM_BUILTINS_PROPERTIES_NV)
          .shaderSMCount;
    }
    if (has(VK_AMD_SHADER_CORE_PROPERTIES_2_EXTENSION_NAME)) {
      return properties<VkPhysicalDeviceShaderCoreProperties2AMD>(
                 VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SHADER_CORE_PROPERTIES_2_AMD)
          .activeComputeUnitCount;
    }
    if (has(VK_ARM_SHADER_CORE_BUILTINS_EXTENSION_NAME)) {
      return properties<VkPhysicalDeviceShaderCoreBuiltinsPropertiesARM>(
                 VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SHADER_CORE_BUILTINS_PROPERTIES_ARM)
          .shaderCoreCount;
    }
    return 0;
  }

  DeviceFacts facts() const {
    const auto subgroup =
        properties<VkPhysicalDeviceSubgroupProperties>(VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SUBGROUP_PROPERTIES);
    const auto feature_if = [&](VkSubgroupFeatureFlags operations, pack::Feature feature) {
      const bool in_compute = (subgroup.supportedStages & VK_SHADER_STAGE_COMPUTE_BIT) != 0;
      return in_compute && (subgroup.supportedOperations & operations) != 0 ? feature : 0u;
    };
    const VkPhysicalDeviceLimits& limits = core_.limits;
    return {.vendor_id = core_.vendorID,
            .compute_units = compute_units(),
            .subgroup_size = std::max(subgroup.subgroupSize, 1u),
            .features = feature_if(VK_SUBGROUP_FEATURE_SHUFFLE_BIT, pack::kSubgroupShuffle) |
                        feature_if(VK_SUBGROUP_FEATURE_VOTE_BIT, pack::kSubgroupVote),
            .shared_memory = limits.maxComputeSharedMemorySize,
            .max_workgroup_size =
                std::min(limits.maxComputeWorkGroupInvocations, limits.maxComputeWorkGroupSize[0]),
            .max_workgroups = std::to_array(limits.maxComputeWorkGroupCount),
            // Kernels load 16 bytes at a time.
            .view_alignment = std::max(static_cast<uint32_t>(limits.minStorageBufferOffsetAlignment), 16u),
            .max_binding_size = limits.maxStorageBufferRange & ~15u};
  }

  bool has_pipeline_robustness() const {
    if (!has(VK_EXT_PIPELINE_ROBUSTNESS_EXTENSION_NAME)) return false;
    VkPhysicalDevicePipelineRobustnessFeaturesEXT robustness{
        .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PIPELINE_ROBUSTNESS_FEATURES_EXT};
    VkPhysicalDeviceFeatures2 all{.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2,
                                  .pNext = &robustness};
    vk_.vkGetPhysicalDeviceFeatures2(device_, &all);
    return robustness.pipelineRobustness == VK_TRUE;
  }

  bool has_matrix_features() const {
    if (core_.apiVersion < VK_API_VERSION_1_3 || !has(VK_KHR_COOPERATIVE_MATRIX_EXTENSION_NAME)) return false;
    MatrixFeatures features(VK_FALSE);
    vk_.vkGetPhysicalDeviceFeatures2(device_, &features.chain);
    return features.all_present();
  }

  void add_matrices(PhysicalDevice& device) const {
    const auto sizes = properties<VkPhysicalDeviceSubgroupSizeControlProperties>(
        VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SUBGROUP_SIZE_CONTROL_PROPERTIES);
    device.can_fix_subgroup_size = (sizes.requiredSubgroupSizeStages & VK_SHADER_STAGE_COMPUTE_BIT) != 0;
    device.max_fixed_subgroups = sizes.maxComputeWorkgroupSubgroups;
    // The probe's maps hold for one subgroup size only.
    if (!device.can_fix_subgroup_size && sizes.minSubgroupSize != sizes.maxSubgroupSize) return;

    DeviceFacts& facts = device.description.facts;
    facts.features |= pack::kCooperativeMatrix | pack::kFloat16 | pack::kStorage16;
    const VkCooperativeMatrixPropertiesKHR blank{.sType =
                                                     VK_STRUCTURE_TYPE_COOPERATIVE_MATRIX_PROPERTIES_KHR};
    for (const auto& each :
         enumerate(blank, vk_.vkGetPhysicalDeviceCooperativeMatrixPropertiesKHR, device_)) {
      const MatrixShape shape = {each.MSize, each.NSize, each.KSize};
      if (each.scope == VK_SCOPE_SUBGROUP_KHR && each.AType == VK_COMPONENT_TYPE_FLOAT16_KHR &&
          each.BType == VK_COMPONENT_TYPE_FLOAT16_KHR && each.CType == VK_COMPONENT_TYPE_FLOAT32_KHR &&
          each.ResultType == VK_COMPONENT_TYPE_FLOAT32_KHR &&
          std::ranges::count(facts.matrix_shapes, shape) == 0) {
        facts.matrix_shapes.push_back(shape);
      }
    }
  }

  const InstanceFunctions& vk_;
  VkPhysicalDevice device_;
  std::vector<VkExtensionProperties> extensions_;
  std::vector<VkQueueFamilyProperties> families_;
  VkPhysicalDeviceProperties core_{};
};

}  // namespace

MatrixFeatures::MatrixFeatures(VkBool32 value)
    : matrices{.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_COOPERATIVE_MATRIX_FEATURES_KHR,
               .cooperativeMatrix = value},
      vulkan13{.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_3_FEATURES,
               .pNext = &matrices,
               .subgroupSizeControl = value,
               .computeFullSubgroups = value},
      vulkan12{.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_FEATURES,
               .pNext = &vulkan13,
               .shaderFloat16 = value,
               .vulkanMemoryModel = value,
               .vulkanMemoryModelDeviceScope = value},
      vulkan11{.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_1_FEATURES,
               .pNext = &vulkan12,
               .storageBuffer16BitAccess = value},
      chain{.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2, .pNext = &vulkan11} {}

bool MatrixFeatures::all_present() const {
  return (matrices.cooperativeMatrix & vulkan13.subgroupSizeControl & vulkan13.computeFullSubgroups &
          vulkan11.storageBuffer16BitAccess & vulkan12.shaderFloat16 & vulkan12.vulkanMemoryModel &
          vulkan12.vulkanMemoryModelDeviceScope) != 0;
}

std::vector<PhysicalDevice> find_physical_devices(const Instance& instance) {
  const auto handles =
      enumerate(VkPhysicalDevice{}, instance.vk().vkEnumeratePhysicalDevices, instance.handle());
  require_support(!handles.empty(), "Vulkan has no device");
  std::vector<PhysicalDevice> devices;
  for (VkPhysicalDevice handle : handles) {
    if (auto device = Query(instance, handle).describe()) devices.push_back(std::move(*device));
  }
  require_support(!devices.empty(), "no device has Vulkan 1.1, a compute queue and {} storage buffers",
                  pack::kMaxBuffers);
  std::ranges::stable_sort(devices, {}, [](const PhysicalDevice& device) {
    return std::ranges::find(kKindsBestFirst, device.description.kind);
  });
  return devices;
}

}  // namespace kiln::vulkan
