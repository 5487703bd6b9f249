// The machinery that makes and judges a grid's cases.
#include <gmock/gmock.h>

#include <set>

#include "tests/library/conformance/coverage.h"
#include "tests/library/conformance/factors.h"

namespace kiln::test {
namespace {

using testing::Contains;
using testing::ElementsAre;

std::vector<Words> cases_of(const Grid& grid, uint64_t seed) {
  const Factors factors(grid, 1);
  std::vector<Words> cases;
  for (const Combination& row : factors.space().cover(factors.wanted(), bench::Random(seed))) {
    cases.push_back(factors.words_of(row));
  }
  return cases;
}

// Of the words at two places in each case.
std::set<Words> pairs_in(const std::vector<Words>& cases, size_t first, size_t second) {
  std::set<Words> pairs;
  for (const Words& words : cases) pairs.insert({words[first], words[second]});
  return pairs;
}

TEST(CoveringArray, HoldsEveryPairInFewRowsThatTheSeedDecides) {
  const Grid grid = {.factors = "a=0|1|2 b=0|1|2 c=0|1|2 d=0|1|2 e=0|1|2 f=0|1|2"};
  for (uint64_t seed = 0; seed < 5; ++seed) {
    const std::vector<Words> cases = cases_of(grid, seed);
    for (size_t second = 1; second < 6; ++second) {
      for (size_t first = 0; first < second; ++first) EXPECT_EQ(pairs_in(cases, first, second).size(), 9);
    }
    EXPECT_LE(cases.size(), 2 * 9);
    EXPECT_EQ(cases, cases_of(grid, seed));
    EXPECT_NE(cases, cases_of(grid, seed + 1));
  }
}

TEST(CoveringArray, LeavesOutOnlyThePairsThatExclusionsRuleOut) {
  // No exclusion names a=1 with b=1, but together they leave c no level.
  const Grid grid = {.factors = "a=0|1 b=0|1 c=0|1|2", .exclusions = {"a=1 c=0|1", "b=1 c=2"}};
  const std::vector<Words> cases = cases_of(grid, 1);
  EXPECT_THAT(pairs_in(cases, 0, 1), ElementsAre(split("a=0 b=0"), split("a=0 b=1"), split("a=1 b=0")));
  EXPECT_EQ(pairs_in(cases, 0, 2).size(), 4);
  EXPECT_EQ(pairs_in(cases, 1, 2).size(), 5);
}

TEST(CoveringArray, PairsASecondKernelsFactorsAmongTheCasesThatRunIt) {
  std::vector<Words> cases =
      cases_of({.factors = "a=0|1|2 b=0|1|2 split=0|1", .second_kernels = {{"split=1", "a b"}}}, 1);
  std::erase_if(cases, [](const Words& words) { return words[2] != "split=1"; });
  EXPECT_EQ(pairs_in(cases, 0, 1).size(), 9);
}

TEST(CoveringArray, GivesASlowLevelNoMoreCasesThanItsPairsNeed) {
  const auto cases = cases_of({.factors = "a=0|1|2|3 b=0|1|2|3 tile=1|2", .slow_levels = "tile=2"}, 1);
  EXPECT_THAT(cases, Contains(Contains("tile=2")).Times(4));
}

TEST(CoveringArray, RefusesARuleAboutALevelThatIsNotThere) {
  EXPECT_THROW(cases_of({.factors = "a=0|1 b=0|1", .exclusions = {"a=2 b=0"}}, 1), bench::Error);
  EXPECT_THROW(cases_of({.factors = "a=0|1 b=0|1", .exclusions = {"c=0"}}, 1), bench::Error);
}

TEST(Coverage, NamesVariantsThatNeverRanAndConstantsThatNeverVaried) {
  const Grid grid = {.paths = kPortablePaths, .kernels = "norm", .fixed_constants = "norm.LANES rope.BITS"};
  const auto result = [](uint32_t rows, uint32_t bits, bench::Outcome outcome) {
    const bench::DispatchSummary dispatch = {
        "norm.subgroup", {}, {{"ROWS", rows}, {"BITS", bits}, {"LANES", 8}}};
    return bench::RunResult{.outcome = outcome, .plan = {.dispatches = {dispatch}}};
  };
  using enum bench::Outcome;
  const std::vector results = {result(1, 4, kPassed), result(2, 4, kPassed), result(2, 8, kFailed)};
  EXPECT_THAT(coverage_gaps(grid, results), ElementsAre("norm.nosubgroup", "norm.BITS"));
}

}  // namespace
}  // namespace kiln::test
