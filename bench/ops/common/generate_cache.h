#pragma once

#include "bench/ops/common/cache_spec.h"
#include "bench/support/random.h"

namespace kiln::bench {

// The first sequence stops short of the capacity, the second fills it and the third is empty.
Tensor generate_lengths(uint32_t batch, uint32_t keys, Random random);

// Shuffled blocks. The first and the last block are named by entries that must be clamped, and entries past
// `lengths`, which may be null, are junk.
Tensor generate_block_table(const CacheSpec& spec, const Tensor* lengths, Random random);

// Adds the cache to `made`, which already has its lengths and block table. `floats` has the spec's
// float_type and unpaged_shape. Every cell but a sequence's old keys is NaN.
void add_cache(Case& made, const CacheSpec& spec, const Tensor& floats);

}  // namespace kiln::bench
