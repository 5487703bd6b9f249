// What separates Kiln's own cost from the driver's and the machine's.
#pragma once

#include <cstdint>

#include "host/vulkan/functions.h"

namespace kiln::bench {

// This thread's time on a core, and its calls of operator new.
double thread_seconds();
uint64_t thread_allocations();

// The system's loader, except that the functions which record commands or fill descriptors do nothing.
PFN_vkGetInstanceProcAddr silent_loader();
// How many dispatches it has swallowed.
uint64_t silenced_dispatches();

}  // namespace kiln::bench
