#pragma once

#include <vector>

#include "host/vulkan/physical_device.h"

namespace kiln::vulkan {

// Each GPU that can run Kiln, once and best first: discrete, integrated, virtual, then software. Throws, with
// what each lacks, if there is none.
std::vector<PhysicalDevice> list_devices(const Instance& instance);

}  // namespace kiln::vulkan
