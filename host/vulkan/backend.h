#pragma once

#include <memory>

#include "host/backend.h"

namespace kiln::vulkan {

// Throws KILN_UNSUPPORTED if there is no loader, driver or usable device.
std::unique_ptr<Platform> open_platform(bool validate);

}  // namespace kiln::vulkan
