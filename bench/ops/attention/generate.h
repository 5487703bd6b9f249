#pragma once

#include "bench/data/case.h"
#include "bench/ops/attention/spec.h"

namespace kiln::bench {

// The same spec and seed always give the same case.
Case generate(const AttentionSpec& requested, uint64_t seed);

}  // namespace kiln::bench
