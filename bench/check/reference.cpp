#include "bench/check/reference.h"

#include <cmath>
#include <numeric>

#include "bench/ops/problem.h"

namespace kiln::bench {

std::vector<size_t> sample_indices(size_t count, size_t wanted, Random random) {
  if (wanted + 2 >= count) {
    std::vector<size_t> all(count);
    std::iota(all.begin(), all.end(), size_t{0});
    return all;
  }
  std::vector<size_t> indices = {0};
  const size_t inner = count - 2;
  for (size_t i = 0; i < wanted; ++i) {
    const size_t first = inner * i / wanted;
    indices.push_back(1 + first + random.below(inner * (i + 1) / wanted - first));
  }
  indices.push_back(count - 1);
  return indices;
}

std::vector<ExpectedElement> concatenate(const std::vector<std::vector<ExpectedElement>>& parts) {
  std::vector<ExpectedElement> all;
  for (const auto& part : parts) all.insert(all.end(), part.begin(), part.end());
  return all;
}

Reference make_reference(const Problem& problem, const Sampling& sampling) {
  const Tensor* expected = problem.data().find(kExpectedOutput);
  Reference reference{problem.golden(sampling), problem.data().checks_l2, expected != nullptr};
  if (expected == nullptr) return reference;

  const double rounding = expected->type() == ElementType::kF16 ? 0x1p-11 : 0x1p-24;
  const double underflow = expected->type() == ElementType::kF16 ? 0x1p-25 : 0;
  for (ExpectedElement& element : reference.elements) {
    element.value = expected->at(element.index);
    if (std::isfinite(element.value)) element.bound += rounding * std::abs(element.value) + underflow;
  }
  return reference;
}

}  // namespace kiln::bench
