#pragma once

#include "bench/data/case.h"
#include "bench/ops/conv1x1/spec.h"

namespace kiln::bench {

// The same spec and seed always give the same case.
Case generate(const Conv1x1Spec& spec, uint64_t seed);

// The two halves of `generate`, so that one weight matrix, perhaps a real one, can serve many row counts.
Tensors generate_weights(const Conv1x1Spec& requested, uint64_t seed);
Case generate_around(Tensors weights, const Conv1x1Spec& requested, uint64_t seed);

// Gives `made`, which holds weights, the attributes `bits` and `group` if and only if they need them.
void set_weight_attributes(Case& made, const Conv1x1Spec& spec);

}  // namespace kiln::bench
