// What a grid's runs exercised, judged against the pack.
#pragma once

#include <set>

#include "bench/check/runner.h"
#include "tests/library/conformance/suite.h"
#include "tests/library/support/words.h"

namespace kiln::test {

// Dense tensors that fit their bindings never vary these; tests/library/views does.
inline const std::string kPlacingConstants = "HAS_LEADS LOOSE_BINDINGS WINDOWED STACKED";

// The variants that the grid's kernels have on its paths.
std::set<std::string> variants_of(const Grid& grid);

// Those of them that no passed run used, then the constants that kept one value, as KERNEL.CONSTANT.
Words coverage_gaps(const Grid& grid, const std::vector<bench::RunResult>& results);

}  // namespace kiln::test
