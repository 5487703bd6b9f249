// How a driver spreads the cells of a cooperative matrix over a subgroup, and the maps that tell the
// kernels so (shaders/common/fragment_map.h).
#pragma once

#include <cstdint>
#include <optional>
#include <span>

#include "generated/shaders.h"

namespace kiln {

struct OpPlan;

// C (m x n) += A (m x k) * B (k x n).
struct MatrixShape {
  uint32_t m = 0;
  uint32_t n = 0;
  uint32_t k = 0;

  // Whether maps can describe it.
  bool suits(uint32_t subgroup_size) const;
  bool operator==(const MatrixShape&) const = default;
};

// A shape that at least one op can use, in the forms that their kernels take.
struct FragmentLayout {
  MatrixShape shape;
  std::optional<shaders::FragmentPart> conv1x1;
  std::optional<shaders::SquarePart> attention;
};

// The probe's report has this many words for each lane of A, then of B, then of C.
inline constexpr uint32_t kProbeLaneWords = 33;

// Its one operand is the report.
OpPlan plan_fragment_probe(const MatrixShape& shape, uint32_t subgroup_size);

// Empty if neither op can use what the probe found.
std::optional<FragmentLayout> read_fragment_probe(const MatrixShape& shape, uint32_t subgroup_size,
                                                  std::span<const uint32_t> report);

}  // namespace kiln
