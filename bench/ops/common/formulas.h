// The float64 arithmetic that several goldens share.
#pragma once

#include "bench/ops/problem.h"

namespace kiln::bench {

// A value, and the sum of the magnitudes of its terms, from which its bound follows.
struct Traced {
  double value = 0;
  double magnitude = 0;
};
using TracedRow = std::vector<Traced>;
using RowFormula = std::function<TracedRow(size_t row)>;

// A row is a run of the tensor's last axis.
TracedRow read_row(const Tensor& tensor, size_t row);

// The golden of an output of `shape`, whose rows are independent.
Golden golden_by_rows(const Shape& shape, RowFormula formula);

// Copying is exact unless it narrows the type.
inline Tolerance copy_tolerance(kiln_type from, kiln_type to) {
  return from == KILN_TYPE_F32 && to == KILN_TYPE_F16 ? Tolerance::kRounding : Tolerance::kNone;
}

double activate(kiln_activation activation, double x);

// `gamma` and `beta` may be null.
TracedRow normalised(TracedRow x, kiln_norm_kind kind, double eps, const Tensor* gamma, const Tensor* beta);

// By the tables `cos` and `sin` of `data`.
TracedRow rotated(TracedRow head, const kiln_rotation& rotation, const Case& data, int64_t position);

}  // namespace kiln::bench
