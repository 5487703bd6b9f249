// Random tensors, fast enough for the weights of a large model. The thread count never changes the data.
#pragma once

#include "bench/data/tensor.h"
#include "bench/support/random.h"

namespace kiln::bench {

// A uniform distribution this wide on each side of zero has a variance of 1.
inline constexpr double kUnitVariance = 1.7320508;

// Uniform over low to high, rounded to `type`. Integer types round down, and so never reach `high`.
Tensor random_tensor(ElementType type, const Shape& shape, double low, double high, Random random);

inline Tensor random_floats(kiln_type type, const Shape& shape, double amplitude, Random random) {
  return random_tensor(element_type(type), shape, -amplitude, amplitude, random);
}

}  // namespace kiln::bench
