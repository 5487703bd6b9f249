// A grid's text, read into the numbers that a covering array works with.
#pragma once

#include "tests/library/conformance/covering_array.h"
#include "tests/library/conformance/suite.h"
#include "tests/library/support/words.h"

namespace kiln::test {

// Two factors follow the grid's own: its paths, if it has any, and last which of `shares` runs of the suite
// takes a case. So each path and each run sees every level.
class Factors {
 public:
  // Throws if the grid names a key or a level that it does not have.
  Factors(const Grid& grid, size_t shares);

  const FactorSpace& space() const { return space_; }
  const Combinations& wanted() const { return wanted_; }
  // As KEY=VALUE words, without the share.
  Words words_of(const Combination& combination) const;

 private:
  struct Factor {
    std::string key;
    Words levels;
  };

  static Factor parse_factor(const std::string& text);
  size_t find_factor(const std::string& key) const;
  // Every way to take one of the listed levels of each listed factor.
  Combinations parse_combinations(const std::string& text) const;
  void want_pairs(std::vector<size_t> factors, const Combination& given);

  std::vector<Factor> factors_;
  FactorSpace space_;
  Combinations wanted_;
};

}  // namespace kiln::test
