#include "host/vulkan/instance.h"

#include <algorithm>
#include <string_view>
#include <utility>

#include "dispatchers/error.h"

namespace kiln::vulkan {
namespace {

constexpr const char* kValidationLayer = "VK_LAYER_KHRONOS_validation";

Error error_of(VkResult result, const char* action) {
  const auto error = [&](kiln_status status, std::string_view cause) {
    return Error(status, fmt::format("cannot {}: {} (VkResult {})", action, cause, int{result}));
  };
  switch (result) {
    case VK_ERROR_OUT_OF_HOST_MEMORY:
      return error(KILN_OUT_OF_MEMORY, "host memory ran out");
    case VK_ERROR_OUT_OF_DEVICE_MEMORY:
      return error(KILN_OUT_OF_MEMORY, "device memory ran out");
    case VK_ERROR_MEMORY_MAP_FAILED:
      return error(KILN_OUT_OF_MEMORY, "address space ran out");
    case VK_ERROR_OUT_OF_POOL_MEMORY:
    case VK_ERROR_FRAGMENTED_POOL:
    case VK_ERROR_TOO_MANY_OBJECTS:
      return error(KILN_OUT_OF_MEMORY, "the driver allows no more objects");
    case VK_ERROR_INCOMPATIBLE_DRIVER:
      return error(KILN_UNSUPPORTED, "no Vulkan driver is installed");
    case VK_ERROR_LAYER_NOT_PRESENT:
      return error(KILN_UNSUPPORTED, "the validation layer is missing or fails to load");
    case VK_ERROR_DEVICE_LOST:
      return error(KILN_DEVICE_FAILURE, "the device was lost");
    default:
      return error(KILN_DEVICE_FAILURE, "the driver failed");
  }
}

}  // namespace

bool has_answered(VkResult result) {
  if (result == VK_ERROR_OUT_OF_HOST_MEMORY || result == VK_ERROR_OUT_OF_DEVICE_MEMORY)
    throw error_of(result, "query Vulkan");
  return result >= VK_SUCCESS;
}

bool has_extension(const std::vector<VkExtensionProperties>& extensions, const char* name) {
  return std::ranges::any_of(extensions,
                             [&](const auto& each) { return std::string_view(each.extensionName) == name; });
}

Instance::Instance(PFN_vkGetInstanceProcAddr loader, bool validate, uint32_t api_version)
    : api_version_(api_version), is_validated_(validate) {
  load_global_functions(loader, vk_);
  create();
  try {
    load_instance_functions(loader, instance_, vk_);
    if (validate) listen_to_validation();
  } catch (...) {
    release();
    throw;
  }
}

Instance::Instance(PFN_vkGetInstanceProcAddr loader, VkInstance borrowed, uint32_t api_version,
                   bool is_validated)
    : instance_(borrowed), api_version_(api_version), is_validated_(is_validated), is_borrowed_(true) {
  require_support(api_version >= VK_API_VERSION_1_1, "the instance's api_version is older than Vulkan 1.1");
  load_instance_functions(loader, instance_, vk_);
}

void Instance::release() noexcept {
  if (messenger_ != VK_NULL_HANDLE) vk_.vkDestroyDebugUtilsMessengerEXT(instance_, messenger_, nullptr);
  if (!is_borrowed_ && vk_.vkDestroyInstance != nullptr) vk_.vkDestroyInstance(instance_, nullptr);
}

void Instance::create() {
  uint32_t version = 0;
  check(vk_.vkEnumerateInstanceVersion(&version), "start Vulkan");
  require_support(version >= VK_API_VERSION_1_1, "the Vulkan loader is older than 1.1");

  std::vector<const char*> extensions;
  if (is_validated_) extensions.push_back(VK_EXT_DEBUG_UTILS_EXTENSION_NAME);
  // MoltenVK's devices are listed only on request.
  const bool portability =
      has_extension(enumerate(VkExtensionProperties{}, vk_.vkEnumerateInstanceExtensionProperties, nullptr),
                    VK_KHR_PORTABILITY_ENUMERATION_EXTENSION_NAME);
  if (portability) extensions.push_back(VK_KHR_PORTABILITY_ENUMERATION_EXTENSION_NAME);

  const VkApplicationInfo application{
      .sType = VK_STRUCTURE_TYPE_APPLICATION_INFO, .pEngineName = "Kiln", .apiVersion = api_version_};
  const VkInstanceCreateInfo info{
      .sType = VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO,
      .flags = portability ? VkInstanceCreateFlags{VK_INSTANCE_CREATE_ENUMERATE_PORTABILITY_BIT_KHR} : 0,
      .pApplicationInfo = &application,
      .enabledLayerCount = is_validated_ ? 1u : 0u,
      .ppEnabledLayerNames = &kValidationLayer,
      .enabledExtensionCount = static_cast<uint32_t>(extensions.size()),
      .ppEnabledExtensionNames = extensions.data()};
  check(vk_.vkCreateInstance(&info, nullptr, &instance_), "start Vulkan");
}

void Instance::listen_to_validation() {
  const auto keep = [](VkDebugUtilsMessageSeverityFlagBitsEXT, VkDebugUtilsMessageTypeFlagsEXT,
                       const VkDebugUtilsMessengerCallbackDataEXT* data, void* self) -> VkBool32 {
    auto& instance = *static_cast<Instance*>(self);
    const std::scoped_lock lock(instance.finding_mutex_);
    if (instance.first_finding_.empty()) instance.first_finding_ = data->pMessage;
    return VK_FALSE;
  };
  const VkDebugUtilsMessengerCreateInfoEXT info{
      .sType = VK_STRUCTURE_TYPE_DEBUG_UTILS_MESSENGER_CREATE_INFO_EXT,
      .messageSeverity = VK_DEBUG_UTILS_MESSAGE_SEVERITY_ERROR_BIT_EXT,
      .messageType = VK_DEBUG_UTILS_MESSAGE_TYPE_VALIDATION_BIT_EXT,
      .pfnUserCallback = keep,
      .pUserData = this};
  require_support(vk_.vkCreateDebugUtilsMessengerEXT != nullptr, "the loader has no VK_EXT_debug_utils");
  VkDebugUtilsMessengerEXT made = VK_NULL_HANDLE;
  const VkResult result = vk_.vkCreateDebugUtilsMessengerEXT(instance_, &info, nullptr, &made);
  if (result == VK_SUCCESS) messenger_ = made;
  check(result, "listen to the validation layer");
}

void Instance::check(VkResult result, const char* action) {
  std::unique_lock lock(finding_mutex_);
  const std::string finding = std::exchange(first_finding_, {});
  lock.unlock();
  if (!finding.empty())
    throw Error(KILN_DEVICE_FAILURE, fmt::format("cannot {}: validation: {}", action, finding));
  if (result < VK_SUCCESS) throw error_of(result, action);
}

}  // namespace kiln::vulkan
