// Generated inputs of the small ops.
#pragma once

#include "bench/data/case.h"
#include "bench/ops/fields.h"
#include "bench/support/random.h"

namespace kiln::bench {

enum class RowValues {
  kRandom,
  kLarge,      // Up to 6e4 in f16 and 1e38 in f32, so that squares overflow the type.
  kTiny,       // Up to 1e-4 in f16 and 1e-30 in f32, so that squares underflow it.
  kLargeMean,  // Near a thousand.
  kMixedRows,  // Rows take turns to be large, tiny, zero and random.
  kRising,     // Each row ascends.
  kMasked,     // -infinity in a quarter of a row, in all of the next, and in all but the end of the third.
  kTies,       // Five whole numbers.
  kSpecial     // NaN, -infinity, both zeros and -1, with fewer of each but NaN from row to row.
};

// The field `values`, which takes the patterns that mean something for an op.
Field values_field(RowValues& value, const std::vector<RowValues>& allowed);

// Adds the tensor `name` to `made`, unless `type` is KILN_TYPE_NONE. Random values have a variance of 1.
void add_rows(Case& made, const std::string& name, kiln_type type, const Shape& shape, Random random,
              RowValues values = RowValues::kRandom);

// Indices of `limit` things. The first is the last of them, and every third must be clamped.
Tensor generate_indices(const Shape& shape, uint32_t limit, Random random);

}  // namespace kiln::bench
