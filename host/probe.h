#pragma once

#include <memory>
#include <string>
#include <vector>

#include "host/context.h"

namespace kiln {

struct ProbeResult {
  std::vector<FragmentLayout> layouts;
  std::string obstacle;  // Why some shape could not be probed; empty if all were.
};

// Probes each matrix shape that might serve, unless the cache has its report, and keeps the layouts that do.
ProbeResult probe_fragments(const std::shared_ptr<Context>& context);

}  // namespace kiln
