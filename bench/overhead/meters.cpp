#include "bench/overhead/meters.h"

#include <cstdlib>
#include <ctime>
#include <new>
#include <string_view>

namespace kiln::bench {
namespace {

thread_local uint64_t allocations = 0;
uint64_t dispatches = 0;
PFN_vkGetDeviceProcAddr real_device_loader = nullptr;

template <class Function>
PFN_vkVoidFunction erased(Function function) {
  return reinterpret_cast<PFN_vkVoidFunction>(function);
}

PFN_vkVoidFunction device_function(VkDevice device, const char* name) {
  const std::string_view wanted = name;
  const PFN_vkVoidFunction real = real_device_loader(device, name);
  if (real == nullptr) return nullptr;
  if (wanted == "vkCmdDispatch") return erased<PFN_vkCmdDispatch>([](auto...) { ++dispatches; });
#define KILN_SILENCE(function) \
  if (wanted == #function) return erased<PFN_##function>([](auto...) {});
  KILN_SILENCE(vkCmdBindDescriptorSets)
  KILN_SILENCE(vkCmdBindPipeline)
  KILN_SILENCE(vkCmdFillBuffer)
  KILN_SILENCE(vkCmdPipelineBarrier)
  KILN_SILENCE(vkCmdPushConstants)
  KILN_SILENCE(vkCmdPushDescriptorSetKHR)
  KILN_SILENCE(vkUpdateDescriptorSets)
#undef KILN_SILENCE
  return real;
}

PFN_vkVoidFunction instance_function(VkInstance instance, const char* name) {
  const PFN_vkVoidFunction real = vulkan::system_loader()(instance, name);
  if (std::string_view(name) != "vkGetDeviceProcAddr") return real;
  real_device_loader = reinterpret_cast<PFN_vkGetDeviceProcAddr>(real);
  return erased(device_function);
}

}  // namespace

double thread_seconds() {
  timespec now{};
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
  return static_cast<double>(now.tv_sec) + static_cast<double>(now.tv_nsec) * 1e-9;
}

uint64_t thread_allocations() { return allocations; }

PFN_vkGetInstanceProcAddr silent_loader() { return instance_function; }

uint64_t silenced_dispatches() { return dispatches; }

}  // namespace kiln::bench

// A sanitizer replaces each form by itself, so both that pair with these deletes are given.
void* operator new(size_t size, const std::nothrow_t& /*tag*/) noexcept {
  ++kiln::bench::allocations;
  return std::malloc(size == 0 ? 1 : size);
}

void* operator new(size_t size) {
  if (void* memory = operator new(size, std::nothrow)) return memory;
  throw std::bad_alloc();
}

void operator delete(void* memory) noexcept { std::free(memory); }
void operator delete(void* memory, size_t /*size*/) noexcept { std::free(memory); }
