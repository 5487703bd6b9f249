#include "bench/ops/common/formulas.h"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "bench/support/parallel.h"

namespace kiln::bench {
namespace {

// What computing and comparing one element costs, in multiply-adds.
constexpr size_t kElementCost = 64;

// The mean is summed in f32, so it adds only that share of its terms. A large mean then hides nothing.
void subtract_mean(TracedRow& x) {
  Traced mean;
  for (const Traced& each : x) {
    mean.value += each.value;
    mean.magnitude += each.magnitude;
  }
  const auto count = static_cast<double>(x.size());
  for (Traced& each : x) {
    each.value -= mean.value / count;
    each.magnitude = std::abs(each.value) + kF32Share * mean.magnitude / count;
  }
}

}  // namespace

TracedRow read_row(const Tensor& tensor, size_t row) {
  std::vector<double> values(tensor.shape().back());
  tensor.read(row * values.size(), values);
  TracedRow traced(values.size());
  for (size_t i = 0; i < values.size(); ++i) traced[i] = {values[i], std::abs(values[i])};
  return traced;
}

Golden golden_by_rows(const Shape& shape, RowFormula formula) {
  return [shape, formula = std::move(formula)](const Sampling& sampling, const Tensors& /*written*/) {
    const size_t width = shape.back();
    const std::vector<size_t> rows = sample_indices(
        element_count(shape) / width, sampling.multiply_adds / kElementCost / width, Random(sampling.seed));
    std::vector<ExpectedElements> parts(rows.size());
    parallel_for(rows.size(), [&](size_t i) {
      size_t index = rows[i] * width;
      for (const Traced& each : formula(rows[i])) {
        parts[i].push_back({index++, each.value, kErrorPerTerm * each.magnitude});
      }
    });
    return concatenate(parts);
  };
}

double activate(kiln_activation activation, double x) {
  switch (activation) {
    case KILN_ACTIVATION_RELU:
      return std::max(x, 0.0);
    case KILN_ACTIVATION_RELU6:
      return std::clamp(x, 0.0, 6.0);
    case KILN_ACTIVATION_SILU:
      return x / (1 + std::exp(-x));
    case KILN_ACTIVATION_GELU:
      return x / 2 * (1 + std::tanh(std::sqrt(2 / std::numbers::pi) * (x + 0.044715 * x * x * x)));
    case KILN_ACTIVATION_NONE:
      break;
  }
  return x;
}

TracedRow normalised(TracedRow x, kiln_norm_kind kind, double eps, const Tensor* gamma, const Tensor* beta) {
  if (kind == KILN_NORM_LAYER) subtract_mean(x);
  double squares = 0;
  for (const Traced& each : x) squares += each.value * each.value;
  const double deviation = std::sqrt(squares / static_cast<double>(x.size()) + eps);
  for (size_t i = 0; i < x.size(); ++i) {
    const double gain = deviation == 0 ? 0 : (gamma != nullptr ? gamma->at(i) : 1) / deviation;
    const double shift = beta != nullptr ? beta->at(i) : 0;
    x[i] = {x[i].value * gain + shift, x[i].magnitude * std::abs(gain) + std::abs(shift)};
  }
  return x;
}

TracedRow rotated(TracedRow head, const kiln_rotation& rotation, const Case& data, int64_t position) {
  if (rotation.pairs == 0) return head;
  const auto table_row = static_cast<size_t>(std::clamp<int64_t>(position, 0, rotation.positions - 1));
  const TracedRow cos = read_row(data.tensors.at("cos"), table_row);
  const TracedRow sin = read_row(data.tensors.at("sin"), table_row);
  for (size_t i = 0; i < rotation.pairs; ++i) {
    Traced& first = head[rotation.interleaved ? 2 * i : i];
    Traced& second = head[rotation.interleaved ? 2 * i + 1 : i + rotation.pairs];
    const Traced a = first;
    const Traced b = second;
    first = {a.value * cos[i].value - b.value * sin[i].value,
             a.magnitude * cos[i].magnitude + b.magnitude * sin[i].magnitude};
    second = {b.value * cos[i].value + a.value * sin[i].value,
              b.magnitude * cos[i].magnitude + a.magnitude * sin[i].magnitude};
  }
  return head;
}

}  // namespace kiln::bench
