// Attention in scalar float64, with a plain two-pass softmax.
#pragma once

#include "bench/ops/attention/spec.h"
#include "bench/ops/problem.h"

namespace kiln::bench {

struct KeyRange {
  size_t begin = 0;
  size_t end = 0;
};

// The keys that kv_len, causal and window leave to one query. The mask may hide more.
KeyRange visible_keys(const AttentionSpec& spec, const Case& data, size_t sequence, size_t query);

// y, then any caches that the call appends to. `spec` is the one read from `data`; both must outlive these.
std::vector<Output> attention_outputs(const AttentionSpec& spec, const Case& data);

}  // namespace kiln::bench
