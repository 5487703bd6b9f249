#pragma once

#include "bench/ops/attention/generate.h"
#include "bench/ops/attention/lists.h"
#include "bench/ops/op.h"

namespace kiln::bench {

Op attention_op();

// Refuses a spec that breaks a rule.
Recipe make_recipe(const AttentionSpec& spec);

}  // namespace kiln::bench
