// Finds few rows that hold many wanted combinations of levels between them.
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "bench/support/random.h"

namespace kiln::test {

// A level for each factor, or kAnyLevel. A row is a combination with no kAnyLevel.
using Combination = std::vector<size_t>;
using Combinations = std::vector<Combination>;
inline constexpr size_t kAnyLevel = SIZE_MAX;

bool holds(const Combination& whole, const Combination& part);

struct FactorSpace {
  std::vector<size_t> level_counts;
  // No row may hold one of these.
  Combinations exclusions = {};
  // Single levels that make a row costly, so that as few rows as possible should hold them.
  Combinations slow_levels = {};

  Combination blank() const { return Combination(level_counts.size(), kAnyLevel); }
  // Whether some row can hold `part`.
  bool allows(const Combination& part) const;
  // Each pair of levels of `factors` that some row can hold together with `given`, joined with `given`.
  Combinations pairs(const std::vector<size_t>& factors, const Combination& given) const;
  // Rows that hold every one of `wanted`, which must all be allowed.
  Combinations cover(Combinations wanted, bench::Random random) const;
};

}  // namespace kiln::test
