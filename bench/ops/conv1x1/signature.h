#pragma once

#include "bench/data/case.h"
#include "bench/ops/conv1x1/spec.h"

namespace kiln::bench {

// The spec that a conv1x1 case's tensors and attributes imply. Refuses a case that breaks a rule.
Conv1x1Spec read_conv1x1_spec(const Case& data);

}  // namespace kiln::bench
