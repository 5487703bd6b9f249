// What a grid's runs exercised, judged against the pack.
#pragma once

#include "bench/check/runner.h"
#include "tests/library/conformance/suite.h"
#include "tests/library/support/words.h"

namespace kiln::test {

// The variants that the grid's kernels have on `path`.
Words variants_of(const Grid& grid, kiln_path path);

// Those of them that no passed run used, and their constants that kept one value, as VARIANT.CONSTANT.
Words coverage_gaps(const Grid& grid, kiln_path path, const std::vector<bench::RunResult>& results);

}  // namespace kiln::test
