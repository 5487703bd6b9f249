// An instance, Kiln's own or the caller's, and its validation messages.
#pragma once

#include <memory>
#include <mutex>
#include <string>
#include <type_traits>
#include <vector>

#include "host/vulkan/functions.h"

namespace kiln::vulkan {

class Instance {
 public:
  Instance(PFN_vkGetInstanceProcAddr loader, bool validate, uint32_t api_version = VK_API_VERSION_1_3);
  // Borrows one. Its owner listens to the validation layer, if that runs.
  Instance(PFN_vkGetInstanceProcAddr loader, VkInstance borrowed, uint32_t api_version, bool is_validated);
  Instance(const Instance&) = delete;
  Instance& operator=(const Instance&) = delete;
  ~Instance() { release(); }

  VkInstance handle() const { return instance_; }
  const InstanceFunctions& vk() const { return vk_; }
  // The newest Vulkan that its devices may be asked for.
  uint32_t api_version() const { return api_version_; }
  bool is_validated() const { return is_validated_; }

  // Throws if `result` is an error, or if the validation layer has found one since the last check.
  void check(VkResult result, const char* action);

 private:
  void create();
  void listen_to_validation();
  void release() noexcept;

  VkInstance instance_ = VK_NULL_HANDLE;
  uint32_t api_version_;
  bool is_validated_;
  bool is_borrowed_ = false;
  VkDebugUtilsMessengerEXT messenger_ = VK_NULL_HANDLE;
  InstanceFunctions vk_;

  std::mutex finding_mutex_;
  std::string first_finding_;
};

// False if a query failed. Throws if it lacked memory, since its answer is then unknown and not empty.
bool has_answered(VkResult result);

// Runs one of Vulkan's count-then-fill queries. A failed query gives an empty list.
template <class Item, class Query, class... Args>
std::vector<Item> enumerate(const Item& blank, Query query, Args... args) {
  const auto succeeds = [&](uint32_t* count, Item* items) {
    if constexpr (std::is_void_v<decltype(query(args..., count, items))>) {
      query(args..., count, items);
      return true;
    } else {
      return has_answered(query(args..., count, items));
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
