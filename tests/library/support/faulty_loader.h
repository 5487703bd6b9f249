// A Vulkan loader that stands before the real one, and fails, lies or counts as a test says.
//
//   FaultyLoader loader;
//   loader.fault = [](std::string_view name) { return name == "vkQueueSubmit" ? VK_ERROR_DEVICE_LOST :
//   VK_SUCCESS; }; loader.hooks.vkGetPhysicalDeviceProperties = [&](VkPhysicalDevice gpu,
//   VkPhysicalDeviceProperties* all) {
//     loader.real.vkGetPhysicalDeviceProperties(gpu, all);
//     all->limits.maxComputeSharedMemorySize = 16384;
//   };
//   const ContextHandle context = loader.open_context();
#pragma once

#include <functional>
#include <map>
#include <mutex>
#include <set>
#include <string>
#include <string_view>

#include "host/vulkan/functions.h"
#include "kiln/vulkan.h"
#include "tests/library/support/device.h"

#define KILN_ALL_FUNCTIONS(X)          \
  KILN_GLOBAL_FUNCTIONS(X)             \
  KILN_INSTANCE_FUNCTIONS(X)           \
  KILN_INSTANCE_EXTENSION_FUNCTIONS(X) \
  KILN_DEVICE_FUNCTIONS(X)             \
  KILN_DEVICE_EXTENSION_FUNCTIONS(X)

namespace kiln::test {

// One lives at a time, and longer than the contexts that use it. Change it only while no other thread calls.
class FaultyLoader {
 public:
  struct Functions {
    KILN_ALL_FUNCTIONS(KILN_DECLARE_FUNCTION)
  };
  template <class Pointer>
  struct HookFor {
    using Type = std::function<std::remove_pointer_t<Pointer>>;
  };
#define KILN_DECLARE_HOOK(name) HookFor<PFN_##name>::Type name;
  struct Hooks {
    KILN_ALL_FUNCTIONS(KILN_DECLARE_HOOK)
  };
#undef KILN_DECLARE_HOOK

  FaultyLoader();
  FaultyLoader(const FaultyLoader&) = delete;
  FaultyLoader& operator=(const FaultyLoader&) = delete;
  ~FaultyLoader();

  // Its vkGetInstanceProcAddr.
  static PFN_vkGetInstanceProcAddr entry();
  // Throws if the device does not open.
  static ContextHandle open_context(const kiln_context_options& options = test_context_options());

  // From now on, devices do not list the extension.
  void hide_extension(const std::string& name);

  // Calls so far of the functions whose names start with `prefix`.
  size_t calls(std::string_view prefix) const;
  // Those created or allocated, less those destroyed or freed.
  int live_objects() const;

  // Asked before each call that returns a VkResult. Any answer but VK_SUCCESS is returned in place of the
  // call.
  std::function<VkResult(std::string_view name)> fault;
  // One that is set is called in place of the real function.
  Hooks hooks;
  // The functions that it does not give out.
  std::set<std::string, std::less<>> missing;
  const Functions& real;

 private:
  friend struct Interception;

  std::set<std::string> hidden_extensions_;
  mutable std::mutex counting_;
  std::map<std::string_view, size_t> calls_;
  int live_objects_ = 0;
};

// Answers a count-then-fill query with `list`.
template <class Item>
VkResult answer(const std::vector<Item>& list, uint32_t* count, Item* items) {
  const auto size = static_cast<uint32_t>(list.size());
  *count = items == nullptr ? size : std::min(*count, size);
  if (items != nullptr) std::copy_n(list.begin(), *count, items);
  return *count < size ? VK_INCOMPLETE : VK_SUCCESS;
}

// The struct of this type in a query's chain; null if there is none.
template <class Struct>
Struct* find_in_chain(void* chain, VkStructureType type) {
  auto* link = static_cast<VkBaseOutStructure*>(chain);
  while (link != nullptr && link->sType != type) link = link->pNext;
  return reinterpret_cast<Struct*>(link);
}

}  // namespace kiln::test
