#pragma once

#include <string>

#include "bench/cli/options.h"

namespace kiln::bench {

// For kiln_context_options.cache_file; empty for none. Refuses a --cache that is another of the command's
// files, since a save would replace it.
std::string cache_path(const Options& options);

}  // namespace kiln::bench
