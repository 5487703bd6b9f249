#pragma once

#include <memory>
#include <vector>

#include "host/context.h"

namespace kiln {

// Runs the fragment probe on each matrix shape that might serve, and keeps the layouts that do.
std::vector<FragmentLayout> probe_fragments(const std::shared_ptr<Context>& context);

}  // namespace kiln
