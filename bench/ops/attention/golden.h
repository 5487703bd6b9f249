// Attention in scalar float64, with a plain two-pass softmax.
#pragma once

#include "bench/check/reference.h"
#include "bench/data/case.h"
#include "bench/ops/attention/spec.h"

namespace kiln::bench {

struct KeyRange {
  size_t begin = 0;
  size_t end = 0;
};

// The keys that kv_len, causal and window leave to one query. The mask may hide more.
KeyRange visible_keys(const AttentionSpec& spec, const Case& data, size_t sequence, size_t query);

// `spec` is the one read from `data`.
std::vector<ExpectedElement> golden(const AttentionSpec& spec, const Case& data, const Sampling& sampling);

}  // namespace kiln::bench
