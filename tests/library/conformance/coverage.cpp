#include "tests/library/conformance/coverage.h"

#include <fmt/core.h>

#include <algorithm>

#include "generated/shaders.h"

namespace kiln::test {
namespace {

bool is_in_pack(const std::string& variant) {
  return std::ranges::count(shaders::all_variants(), variant, &pack::VariantInfo::name) != 0;
}

}  // namespace

std::set<std::string> variants_of(const Grid& grid) {
  std::set<std::string> variants;
  for (const std::string& kernel : split(grid.kernels)) {
    for (const kiln_path path : grid.paths) {
      const char* suffix = path == KILN_PATH_NOSUBGROUP ? ".nosubgroup" : ".subgroup";
      variants.insert(is_in_pack(kernel) ? kernel : kernel + suffix);
    }
  }
  return variants;
}

Words coverage_gaps(const Grid& grid, const std::vector<bench::RunResult>& results) {
  std::set<std::string> not_run = variants_of(grid);
  std::map<std::string, std::map<std::string, std::set<uint32_t>>> values_by_kernel;
  for (const bench::RunResult& result : results) {
    if (!result.passed()) continue;
    for (const bench::DispatchSummary& dispatch : result.plan.dispatches) {
      not_run.erase(dispatch.variant);
      auto& values = values_by_kernel[split(dispatch.variant, '.').front()];
      for (const auto& [constant, value] : dispatch.constants) values[constant].insert(value);
    }
  }

  Words gaps(not_run.begin(), not_run.end());
  const Words fixed = split(grid.fixed_constants);
  for (const std::string& kernel : split(grid.kernels)) {
    for (const auto& [constant, values] : values_by_kernel[kernel]) {
      const std::string qualified = fmt::format("{}.{}", kernel, constant);
      const bool is_fixed = std::ranges::count(fixed, constant) + std::ranges::count(fixed, qualified) != 0;
      if (values.size() == 1 && !is_fixed) gaps.push_back(qualified);
    }
  }
  return gaps;
}

}  // namespace kiln::test
