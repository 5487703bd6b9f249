// The golden's view of a KV cache. It decodes the rows itself.
#pragma once

#include "bench/ops/common/cache_spec.h"
#include "bench/ops/common/formulas.h"

namespace kiln::bench {

// A new row is one head of one appended token, numbered over batch x new_tokens x kv_heads.
class Cache {
 public:
  // Takes the cache, `kv_len` and `block_table` from `data`, which must outlive it.
  Cache(CacheSpec spec, const Case& data);

  const CacheSpec& spec() const { return spec_; }
  // With the new tokens.
  size_t length(size_t sequence) const;
  // Negative for a token that is dropped.
  int64_t new_position(size_t sequence, size_t token) const;
  size_t stored_row(size_t sequence, size_t key, size_t head) const;
  // Decodes a row as it was before the call.
  void read(size_t sequence, size_t key, size_t head, std::span<double> values) const;

  // Refuses a block table that sends two new tokens to one place.
  void require_distinct_targets() const;
  // The cache as an output. It is judged by its new rows, as F32 and with zeros for dropped tokens, and
  // every other byte must stay as it was. `tolerance` applies to a cache of floats.
  Output output(RowFormula new_row, Tolerance tolerance) const;

 private:
  std::optional<size_t> target_of(size_t new_row) const;
  void decode(const Tensor& cells, size_t row, std::span<double> values) const;
  Tensor take_new_rows(const Tensor& after) const;

  CacheSpec spec_;
  const Tensor* cells_;
  const Tensor* lengths_;
  const Tensor* table_;
};

}  // namespace kiln::bench
