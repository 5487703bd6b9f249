// conv1x1 in scalar float64.
#pragma once

#include "bench/check/reference.h"
#include "bench/data/case.h"
#include "bench/ops/conv1x1/spec.h"

namespace kiln::bench {

// The outputs of the stack that one of y, y2 and y3 holds. Those of a gated y are the gate's.
struct Columns {
  size_t first = 0;
  size_t count = 0;
};

// `spec` is the one read from `data`.
ExpectedElements golden(const Conv1x1Spec& spec, const Case& data, Columns columns, const Sampling& sampling);

}  // namespace kiln::bench
