// The golden of what an appending call does before it attends. Other calls pass through unchanged.
#pragma once

#include "bench/ops/attention/spec.h"
#include "bench/ops/common/cache.h"

namespace kiln::bench {

// A row of q, normalised, rotated and rounded to its type.
std::vector<double> prepared_query(const AttentionSpec& spec, const Case& data, size_t row);

Output appended_output(const AttentionSpec& spec, const CacheSpec& cache, const Case& data);

// A cache as attention reads it, with the new tokens in place.
class AppendedCache {
 public:
  // More than one quantisation of a row is right, so quantised new rows come from `written` where it has
  // them. They are judged as outputs of their own.
  AppendedCache(const AttentionSpec& spec, const CacheSpec& cache, const Case& data, const Tensors& written);

  void read(size_t sequence, size_t key, size_t head, std::span<double> values) const;

 private:
  Cache before_;
  Tensor new_rows_;
};

}  // namespace kiln::bench
