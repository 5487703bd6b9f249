#include "tests/library/conformance/coverage.h"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "generated/shaders.h"

namespace kiln::test {
namespace {

bool is_in_pack(const std::string& variant) {
  return std::ranges::count(shaders::all_variants(), variant, &pack::VariantInfo::name) != 0;
}

bool is_fixed(const Grid& grid, const std::string& variant, const std::string& constant) {
  const std::string qualified = fmt::format("{}.{}", split(variant, '.').front(), constant);
  return std::ranges::any_of(split(grid.fixed_constants), [&](const std::string& fixed) {
    return fixed == constant || fixed == qualified;
  });
}

}  // namespace

Words variants_of(const Grid& grid, kiln_path path) {
  Words variants = split(grid.kernels);
  for (std::string& variant : variants) {
    if (!is_in_pack(variant)) variant += path == KILN_PATH_NOSUBGROUP ? ".nosubgroup" : ".subgroup";
  }
  return variants;
}

Words coverage_gaps(const Grid& grid, kiln_path path, const std::vector<bench::RunResult>& results) {
  std::map<std::string, std::map<std::string, std::set<uint32_t>>> seen;
  for (const bench::RunResult& result : results) {
    if (!result.passed()) continue;
    for (const bench::DispatchSummary& dispatch : result.plan.dispatches) {
      for (const auto& [constant, value] : dispatch.constants) seen[dispatch.variant][constant].insert(value);
    }
  }

  Words gaps;
  for (const std::string& variant : variants_of(grid, path)) {
    if (!seen.contains(variant)) gaps.push_back(variant);
    for (const auto& [constant, values] : seen[variant]) {
      if (values.size() > 1 || is_fixed(grid, variant, constant)) continue;
      gaps.push_back(fmt::format("{}.{}", variant, constant));
    }
  }
  return gaps;
}

}  // namespace kiln::test
