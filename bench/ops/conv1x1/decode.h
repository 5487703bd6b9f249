// The golden's reading of every weight format. It shares nothing with packing or kernels.
#pragma once

#include "bench/data/case.h"
#include "bench/ops/conv1x1/spec.h"

namespace kiln::bench {

// Row `n` of the weights in `data`.
std::vector<double> weights_of_output(const Conv1x1Spec& spec, const Case& data, size_t n);

}  // namespace kiln::bench
