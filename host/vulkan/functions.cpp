#include "host/vulkan/functions.h"

#include <dlfcn.h>

#include <array>

#include "dispatchers/error.h"

namespace kiln::vulkan {
namespace {

#if defined(__APPLE__)
constexpr std::array kLoaderNames = {"libvulkan.1.dylib", "libMoltenVK.dylib"};
#elif defined(__ANDROID__)
constexpr std::array kLoaderNames = {"libvulkan.so"};
#else
constexpr std::array kLoaderNames = {"libvulkan.so.1"};
#endif

PFN_vkGetInstanceProcAddr open_loader() {
  for (const char* name : kLoaderNames) {
    void* library = dlopen(name, RTLD_NOW | RTLD_LOCAL);
    if (void* entry = library == nullptr ? nullptr : dlsym(library, "vkGetInstanceProcAddr"))
      return reinterpret_cast<PFN_vkGetInstanceProcAddr>(entry);
  }
  const char* cause = dlerror();
  throw Error(KILN_UNSUPPORTED,
              fmt::format("no Vulkan loader is installed: {}", cause == nullptr ? kLoaderNames[0] : cause));
}

template <class Loader, class Handle>
struct Lookup {
  Loader loader;
  Handle handle;
  const char* missing = nullptr;

  [[gnu::noinline]] PFN_vkVoidFunction find(const char* name, bool is_needed) {
    const PFN_vkVoidFunction found = loader(handle, name);
    if (found == nullptr && is_needed) missing = name;
    return found;
  }
  void require_all() const {
    require_support(missing == nullptr, "Vulkan 1.1 is missing: the loader has no {}", missing);
  }
};

}  // namespace

PFN_vkGetInstanceProcAddr system_loader() {
  static const PFN_vkGetInstanceProcAddr loader = open_loader();
  return loader;
}

#define KILN_NEED(name) table.name = reinterpret_cast<PFN_##name>(lookup.find(#name, true));
#define KILN_WANT(name) table.name = reinterpret_cast<PFN_##name>(lookup.find(#name, false));

void load_global_functions(PFN_vkGetInstanceProcAddr loader, InstanceFunctions& table) {
  Lookup<PFN_vkGetInstanceProcAddr, VkInstance> lookup{loader, VK_NULL_HANDLE};
  KILN_GLOBAL_FUNCTIONS(KILN_NEED)
  lookup.require_all();
}

void load_instance_functions(PFN_vkGetInstanceProcAddr loader, VkInstance instance,
                             InstanceFunctions& table) {
  Lookup<PFN_vkGetInstanceProcAddr, VkInstance> lookup{loader, instance};
  KILN_INSTANCE_FUNCTIONS(KILN_NEED)
  KILN_INSTANCE_EXTENSION_FUNCTIONS(KILN_WANT)
  lookup.require_all();
}

void load_device_functions(PFN_vkGetDeviceProcAddr loader, VkDevice device, DeviceFunctions& table) {
  Lookup<PFN_vkGetDeviceProcAddr, VkDevice> lookup{loader, device};
  KILN_DEVICE_FUNCTIONS(KILN_NEED)
  KILN_DEVICE_EXTENSION_FUNCTIONS(KILN_WANT)
  lookup.require_all();
}

}  // namespace kiln::vulkan
