#pragma once

#include <memory>

#include "host/context.h"

namespace kiln {

kiln_device_limits measure_limits(const std::shared_ptr<Context>& context);

}  // namespace kiln
