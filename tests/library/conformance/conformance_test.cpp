// Every op against the golden, on every path.
#include <fmt/format.h>
#include <gmock/gmock.h>

#include <cmath>
#include <set>

#include "generated/shaders.h"
#include "tests/library/conformance/coverage.h"
#include "tests/library/conformance/factors.h"
#include "tests/library/support/device.h"
#include "tests/library/support/trial.h"

namespace kiln::test {
namespace {

using testing::IsEmpty;

// An op's grid, or else its hard cases, on one path.
struct Job {
  OpSuite suite;
  kiln_path path = KILN_PATH_AUTO;
  std::optional<Grid> grid = {};
};

void PrintTo(const Job& job, std::ostream* stream) {
  *stream << job.suite.op << (job.grid && !job.grid->name.empty() ? "_" + job.grid->name : "") << "_"
          << kiln_path_name(job.path);
}

std::vector<Job> grid_jobs() {
  std::vector<Job> jobs;
  for (const OpSuite& suite : all_suites()) {
    for (const Grid& grid : suite.grids) {
      for (const kiln_path path : grid.paths) jobs.push_back({suite, path, grid});
    }
  }
  return jobs;
}

std::vector<Job> hard_case_jobs() {
  std::vector<Job> jobs;
  for (const OpSuite& suite : all_suites()) {
    std::set<kiln_path> paths;
    for (const Grid& grid : suite.grids) paths.insert(grid.paths.begin(), grid.paths.end());
    for (const kiln_path path : paths) jobs.push_back({suite, path});
  }
  return jobs;
}

class Conformance : public OnDevice, public testing::WithParamInterface<Job> {
 protected:
  void SetUp() override {
    if (test_subgroup_size() != 0) {
      ASSERT_EQ(device().subgroup_size, test_subgroup_size());
    }
    if (const char* obstacle = device().path_obstacles[path()]) {
      // A run that was set up for a known device must not pass by skipping.
      ASSERT_EQ(test_subgroup_size(), 0) << obstacle;
      GTEST_SKIP() << obstacle;
    }
  }

  static const OpSuite& suite() { return GetParam().suite; }
  static kiln_path path() { return GetParam().path; }

  // Subgroups of 4, 8 and 16 share a portable path's cases.
  static size_t shares() { return path() == KILN_PATH_COOPMAT ? 1 : 3; }
  static bool runs_share(size_t share) {
    return test_subgroup_size() == 0 || shares() == 1 || test_subgroup_size() == 4U << share;
  }
};

class Pairwise : public Conformance {};

TEST_P(Pairwise, MatchesTheGolden) {
  const Grid& grid = *GetParam().grid;
  const Factors factors(grid, shares());
  Combinations rows = factors.space().cover(factors.wanted(), bench::Random(test_seed()).fork(path()));
  for (const Combination& pair : factors.wanted()) {
    EXPECT_TRUE(std::ranges::any_of(rows, [&](const Combination& row) { return holds(row, pair); }))
        << fmt::format("no case has {}", fmt::join(factors.words_of(pair), " "));
  }

  std::erase_if(rows, [](const Combination& row) { return !runs_share(row.back()); });
  std::vector<Trial> trials;
  for (const Combination& row : rows) {
    Trial& trial = trials.emplace_back(factors.words_of(row));
    trial.insert(trial.begin(), suite().op);
  }
  EXPECT_THAT(coverage_gaps(grid, path(), run_trials(context(), path(), trials)), IsEmpty())
      << "with KILN_TEST_SEED=" << test_seed() << ", these never ran or never varied";
}

class HardCases : public Conformance {};

TEST_P(HardCases, MatchTheGolden) {
  const bool is_small = std::string(device().kind) == "software" && suite().small_tiles.contains(path());
  const std::string choices = is_small ? " " + suite().small_tiles.at(path()) : "";
  std::vector<Trial> trials;
  for (size_t i = 0; i < suite().hard_cases.size(); ++i) {
    // Lists repeat in twos and threes, so the turns drift, and the two paths take different ones.
    if (!runs_share((i + i / shares() + path()) % shares())) continue;
    trials.push_back(split(suite().hard_cases[i].label + choices));
  }
  EXPECT_FALSE(run_trials(context(), path(), trials).empty());
}

INSTANTIATE_TEST_SUITE_P(Conformance, Pairwise, testing::ValuesIn(grid_jobs()),
                         testing::PrintToStringParamName());
INSTANTIATE_TEST_SUITE_P(Conformance, HardCases, testing::ValuesIn(hard_case_jobs()),
                         testing::PrintToStringParamName());

// No plan shows these kernels, so their results stand for them.
constexpr const char* kDeviceKernels = "fragment_probe read_limit scalar_limit matrix_limit";

using DeviceKernels = OnDevice;

TEST_F(DeviceKernels, ProbeTheMatricesAndMeasureTheLimits) {
  const bool has_matrices = device().path_obstacles[KILN_PATH_COOPMAT] == nullptr;
  EXPECT_EQ(std::string(device().matrix_shapes).empty(), !has_matrices);

  kiln_device_limits limits{};
  ASSERT_EQ(kiln_measure_limits(context(), &limits), KILN_OK) << kiln_last_error();
  for (const double limit : {limits.dispatch_seconds, limits.read_bytes_per_second, limits.scalar_flops}) {
    EXPECT_TRUE(std::isfinite(limit) && limit > 0) << limit;
  }
  EXPECT_EQ(limits.matrix_flops > 0, has_matrices);
}

TEST(Pack, EveryVariantBelongsToAGrid) {
  std::set<std::string> unclaimed;
  for (const pack::VariantInfo& variant : shaders::all_variants()) unclaimed.insert(variant.name);
  for (const std::string& kernel : split(kDeviceKernels)) unclaimed.erase(kernel);
  for (const Job& job : grid_jobs()) {
    for (const std::string& variant : variants_of(*job.grid, job.path)) unclaimed.erase(variant);
  }
  EXPECT_THAT(unclaimed, IsEmpty());
}

TEST(Pack, EveryOpHasASuite) {
  const std::vector<OpSuite> suites = all_suites();
  for (const bench::Op& op : bench::all_ops())
    EXPECT_EQ(std::ranges::count(suites, op.name, &OpSuite::op), 1) << op.name;
}

}  // namespace
}  // namespace kiln::test
