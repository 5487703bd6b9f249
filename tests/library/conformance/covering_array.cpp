#include "tests/library/conformance/covering_array.h"

#include <algorithm>
#include <functional>
#include <numeric>

namespace kiln::test {
namespace {

// Rows tried for each one that is kept.
constexpr size_t kCandidates = 12;

// Only the factors from `first` on that exclusions mention can stand in the way of a row.
bool can_complete(const FactorSpace& space, Combination& part, size_t first) {
  const auto is_held = [&](const Combination& exclusion) { return holds(part, exclusion); };
  if (std::ranges::any_of(space.exclusions, is_held)) return false;
  for (size_t factor = first; factor < part.size(); ++factor) {
    const auto mentions = [&](const Combination& exclusion) { return exclusion[factor] != kAnyLevel; };
    if (part[factor] != kAnyLevel || std::ranges::none_of(space.exclusions, mentions)) continue;
    bool completes = false;
    for (size_t level = 0; level < space.level_counts[factor] && !completes; ++level) {
      part[factor] = level;
      completes = can_complete(space, part, factor + 1);
    }
    part[factor] = kAnyLevel;
    return completes;
  }
  return true;
}

std::vector<size_t> shuffled_indices(size_t count, bench::Random& random) {
  std::vector<size_t> indices(count);
  std::iota(indices.begin(), indices.end(), 0);
  for (size_t i = count; i > 1; --i) std::swap(indices[i - 1], indices[random.below(i)]);
  return indices;
}

size_t count_held(const Combination& row, const Combinations& wanted) {
  return static_cast<size_t>(
      std::ranges::count_if(wanted, [&](const Combination& part) { return holds(row, part); }));
}

// Fills the free factors in a random order, each with the level that gains most among the least slow.
Combination grow_row(const FactorSpace& space, Combination row, const Combinations& wanted,
                     bench::Random& random) {
  for (const size_t factor : shuffled_indices(row.size(), random)) {
    if (row[factor] != kAnyLevel) continue;
    Combinations options;
    for (const size_t level : shuffled_indices(space.level_counts[factor], random)) {
      row[factor] = level;
      if (space.allows(row)) options.push_back(row);
    }
    row = std::ranges::max(options, {}, [&](const Combination& option) {
      return std::pair(~count_held(option, space.slow_levels), count_held(option, wanted));
    });
  }
  return row;
}

}  // namespace

bool holds(const Combination& whole, const Combination& part) {
  return std::ranges::equal(whole, part,
                            [](size_t level, size_t asked) { return asked == kAnyLevel || asked == level; });
}

bool FactorSpace::allows(const Combination& part) const {
  Combination completed = part;
  return can_complete(*this, completed, 0);
}

Combinations FactorSpace::pairs(const std::vector<size_t>& factors, const Combination& given) const {
  Combinations allowed;
  for (const size_t first : factors) {
    for (const size_t second : factors) {
      if (second <= first) continue;
      Combination pair = given;
      for (size_t levels = 0; levels < level_counts[first] * level_counts[second]; ++levels) {
        pair[first] = levels / level_counts[second];
        pair[second] = levels % level_counts[second];
        if (holds(pair, given) && allows(pair)) allowed.push_back(pair);
      }
    }
  }
  return allowed;
}

Combinations FactorSpace::cover(Combinations wanted, bench::Random random) const {
  // The slowest go first, so that their rows also serve the others.
  const auto slowness = [&](const Combination& part) { return count_held(part, slow_levels); };
  std::ranges::stable_sort(wanted, std::greater{}, slowness);

  Combinations rows;
  while (!wanted.empty()) {
    const auto slowest = std::ranges::equal_range(wanted, slowness(wanted.front()), std::greater{}, slowness);
    Combinations candidates(kCandidates);
    for (Combination& row : candidates)
      row = grow_row(*this, wanted[random.below(slowest.size())], wanted, random);
    rows.push_back(
        std::ranges::max(candidates, {}, [&](const Combination& row) { return count_held(row, wanted); }));
    std::erase_if(wanted, [&](const Combination& part) { return holds(rows.back(), part); });
  }
  return rows;
}

}  // namespace kiln::test
