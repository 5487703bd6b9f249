#pragma once

#include "bench/data/case.h"
#include "bench/ops/attention/spec.h"

namespace kiln::bench {

// The spec that an attention case's tensors and attributes imply. Refuses a case that breaks a rule.
AttentionSpec read_attention_spec(const Case& data);

}  // namespace kiln::bench
