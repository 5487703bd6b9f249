#pragma once

#include <vector>

#include "bench/data/tensor.h"
#include "bench/llm/config.h"

namespace kiln::bench {

// For each pair of a head, how many times slower the config's scaling makes it turn.
std::vector<double> rope_slowdowns(const DecoderConfig& config);

// F32, positions x pairs.
struct RopeTables {
  Tensor cos;
  Tensor sin;
};
RopeTables make_rope_tables(const DecoderConfig& config, size_t positions);

}  // namespace kiln::bench
