#pragma once

#include "bench/ops/conv1x1/spec.h"
#include "bench/ops/tensor_rules.h"

namespace kiln::bench {

// The spec that a conv1x1 case's tensors and attributes imply. Refuses a case that breaks a rule.
Conv1x1Spec read_conv1x1_spec(const Case& data);

// The part for the weights. `spec` has its attributes and `k`, and `rules` knows K.
void read_weights(const Case& data, TensorRules& rules, Conv1x1Spec& spec);

}  // namespace kiln::bench
