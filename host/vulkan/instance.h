// The Vulkan loader, an instance and its validation messages.
#pragma once

#include <volk.h>

#include <memory>
#include <mutex>
#include <string>
#include <type_traits>
#include <vector>

namespace kiln::vulkan {

// Kept for each instance, so that contexts share no mutable globals.
#define KILN_INSTANCE_FUNCTIONS(X)                     \
  X(vkCreateDebugUtilsMessengerEXT)                    \
  X(vkCreateDevice)                                    \
  X(vkDestroyDebugUtilsMessengerEXT)                   \
  X(vkDestroyInstance)                                 \
  X(vkEnumerateDeviceExtensionProperties)              \
  X(vkEnumeratePhysicalDevices)                        \
  X(vkGetPhysicalDeviceCooperativeMatrixPropertiesKHR) \
  X(vkGetPhysicalDeviceFeatures2)                      \
  X(vkGetPhysicalDeviceMemoryProperties)               \
  X(vkGetPhysicalDeviceProperties)                     \
  X(vkGetPhysicalDeviceProperties2)                    \
  X(vkGetPhysicalDeviceQueueFamilyProperties)

struct InstanceFunctions {
#define KILN_DECLARE(name) PFN_##name name = nullptr;
  KILN_INSTANCE_FUNCTIONS(KILN_DECLARE)
#undef KILN_DECLARE
};

class Instance {
 public:
  explicit Instance(bool validate);
  Instance(const Instance&) = delete;
  Instance& operator=(const Instance&) = delete;
  ~Instance();

  VkInstance handle() const { return instance_; }
  const InstanceFunctions& vk() const { return vk_; }
  bool is_validated() const { return messenger_ != VK_NULL_HANDLE; }
  VolkDeviceTable load_device_functions(VkDevice device) const;

  // Throws if `result` is an error, or if the validation layer has found one since the last check.
  void check(VkResult result, const char* action);

 private:
  void create(bool validate);
  void listen_to_validation();

  VkInstance instance_ = VK_NULL_HANDLE;
  VkDebugUtilsMessengerEXT messenger_ = VK_NULL_HANDLE;
  InstanceFunctions vk_;

  std::mutex finding_mutex_;
  std::string first_finding_;
};

// Runs one of Vulkan's count-then-fill queries. A failed query gives an empty list.
template <class Item, class Query, class... Args>
std::vector<Item> enumerate(const Item& blank, Query query, Args... args) {
  const auto succeeds = [&](uint32_t* count, Item* items) {
    if constexpr (std::is_void_v<decltype(query(args..., count, items))>) {
      query(args..., count, items);
      return true;
    } else {
      return query(args..., count, items) >= VK_SUCCESS;
    }
  };
  uint32_t count = 0;
  if (!succeeds(&count, nullptr)) return {};
  std::vector<Item> items(count, blank);
  items.resize(succeeds(&count, items.data()) ? count : 0);
  return items;
}

bool has_extension(const std::vector<VkExtensionProperties>& extensions, const char* name);

}  // namespace kiln::vulkan
