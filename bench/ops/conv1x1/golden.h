// conv1x1 in scalar float64. It reads every weight format itself, and shares nothing with packing or kernels.
#pragma once

#include "bench/check/reference.h"
#include "bench/data/case.h"
#include "bench/ops/conv1x1/spec.h"

namespace kiln::bench {

// `spec` is the one read from `data`.
std::vector<ExpectedElement> golden(const Conv1x1Spec& spec, const Case& data, const Sampling& sampling);

}  // namespace kiln::bench
