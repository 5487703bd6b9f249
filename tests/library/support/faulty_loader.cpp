#include "tests/library/support/faulty_loader.h"

#include "bench/support/error.h"
#include "host/vulkan/instance.h"

namespace kiln::test {
namespace {

FaultyLoader* current = nullptr;

// The system loader's functions serve any instance and device. The instance that they come from is never
// destroyed, which also keeps the drivers loaded: NVIDIA's fails after some dozens of loads.
FaultyLoader::Functions load_real_functions() {
  const PFN_vkGetInstanceProcAddr loader = vulkan::system_loader();
  FaultyLoader::Functions table;
  VkInstance instance = VK_NULL_HANDLE;
#define KILN_LOAD(name) \
  if (table.name == nullptr) table.name = reinterpret_cast<PFN_##name>(loader(instance, #name));
  KILN_GLOBAL_FUNCTIONS(KILN_LOAD)
  const char* const extension = VK_EXT_DEBUG_UTILS_EXTENSION_NAME;
  const VkApplicationInfo application = {.sType = VK_STRUCTURE_TYPE_APPLICATION_INFO,
                                         .apiVersion = VK_API_VERSION_1_3};
  const VkInstanceCreateInfo info = {.sType = VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO,
                                     .pApplicationInfo = &application,
                                     .enabledExtensionCount = 1,
                                     .ppEnabledExtensionNames = &extension};
  bench::require(table.vkCreateInstance(&info, nullptr, &instance) == VK_SUCCESS, "Vulkan does not start");
  KILN_ALL_FUNCTIONS(KILN_LOAD)
#undef KILN_LOAD
  return table;
}

const FaultyLoader::Functions& real_functions() {
  static const FaultyLoader::Functions functions = load_real_functions();
  return functions;
}

// Command buffers and descriptor sets go with their pools.
int objects_made_by(std::string_view name) {
  if (name.starts_with("vkCreate") || name == "vkAllocateMemory") return 1;
  return name.starts_with("vkDestroy") || name == "vkFreeMemory" ? -1 : 0;
}

}  // namespace

struct Interception {
  static void count(std::string_view name, bool has_succeeded) {
    const std::scoped_lock lock(current->counting_);
    ++current->calls_[name];
    if (has_succeeded) current->live_objects_ += objects_made_by(name);
  }

  template <class Hook, class Real, class... Args>
  static auto call(std::string_view name, const Hook& hook, Real real, Args... args) {
    if constexpr (std::is_same_v<decltype(real(args...)), VkResult>) {
      VkResult result = current->fault ? current->fault(name) : VK_SUCCESS;
      if (result == VK_SUCCESS) result = hook ? hook(args...) : real(args...);
      count(name, result == VK_SUCCESS);
      return result;
    } else {
      count(name, true);
      return hook ? hook(args...) : real(args...);
    }
  }

  // `found` is the real loader's answer.
  static PFN_vkVoidFunction stand_in(std::string_view wanted, PFN_vkVoidFunction found) {
    if (found == nullptr || current->missing.contains(wanted)) return nullptr;
    if (wanted == "vkGetDeviceProcAddr") return reinterpret_cast<PFN_vkVoidFunction>(device_function);
#define KILN_INTERCEPT(name)                                                \
  if (wanted == #name) {                                                    \
    const PFN_##name thunk = [](auto... args) {                             \
      return call(#name, current->hooks.name, current->real.name, args...); \
    };                                                                      \
    return reinterpret_cast<PFN_vkVoidFunction>(thunk);                     \
  }
    KILN_ALL_FUNCTIONS(KILN_INTERCEPT)
#undef KILN_INTERCEPT
    return found;
  }

  static PFN_vkVoidFunction device_function(VkDevice device, const char* name) {
    return stand_in(name, current->real.vkGetDeviceProcAddr(device, name));
  }

  static PFN_vkVoidFunction instance_function(VkInstance instance, const char* name) {
    return stand_in(name, vulkan::system_loader()(instance, name));
  }
};

FaultyLoader::FaultyLoader() : real(real_functions()) {
  bench::require(current == nullptr, "another FaultyLoader lives");
  current = this;
}

FaultyLoader::~FaultyLoader() { current = nullptr; }

PFN_vkGetInstanceProcAddr FaultyLoader::entry() { return Interception::instance_function; }

ContextHandle FaultyLoader::open_context(const kiln_context_options& options) {
  ContextHandle context;
  bench::check(kiln_vulkan_open(entry(), &options, out(context)));
  return context;
}

void FaultyLoader::hide_extension(const std::string& name) {
  hidden_extensions_.insert(name);
  hooks.vkEnumerateDeviceExtensionProperties = [this](VkPhysicalDevice gpu, const char* layer,
                                                      uint32_t* count, VkExtensionProperties* items) {
    auto list =
        vulkan::enumerate(VkExtensionProperties{}, real.vkEnumerateDeviceExtensionProperties, gpu, layer);
    std::erase_if(list, [&](const auto& each) { return hidden_extensions_.contains(each.extensionName); });
    return answer(list, count, items);
  };
}

size_t FaultyLoader::calls(std::string_view prefix) const {
  const std::scoped_lock lock(counting_);
  size_t total = 0;
  for (const auto& [name, count] : calls_) total += name.starts_with(prefix) ? count : 0;
  return total;
}

int FaultyLoader::live_objects() const {
  const std::scoped_lock lock(counting_);
  return live_objects_;
}

}  // namespace kiln::test
