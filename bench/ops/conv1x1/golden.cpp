#include "bench/ops/conv1x1/golden.h"

#include <algorithm>
#include <cmath>

#include "bench/ops/common/formulas.h"
#include "bench/ops/conv1x1/decode.h"
#include "bench/support/parallel.h"

namespace kiln::bench {
namespace {

class Layer {
 public:
  Layer(const Conv1x1Spec& spec, const Case& data)
      : spec_(spec), data_(data), normalised_(spec.norm == KILN_NORM_NONE ? 0 : spec.m) {
    parallel_for(normalised_.size(), [&](size_t m) {
      normalised_[m] = normalised(read_row(data.tensors.at("x"), m), spec.norm, spec.eps, data.find("gamma"),
                                  data.find("beta"));
    });
  }

  // Output `n` at each of `rows`, before the residual.
  std::vector<Traced> activated(size_t n, const std::vector<size_t>& rows) const {
    std::vector<Traced> results = sums(n, rows);
    for (Traced& result : results) result.value = activate(spec_.activation, result.value);
    if (!spec_.gated) return results;
    const std::vector<Traced> ups = sums(n + spec_.n / 2, rows);
    for (size_t i = 0; i < rows.size(); ++i) {
      // Each factor's error is scaled by the other factor, which has an error of its own.
      const Traced gate = results[i];
      const double largest_up = std::abs(ups[i].value) + kErrorPerTerm * ups[i].magnitude;
      results[i] = {gate.value * ups[i].value,
                    gate.magnitude * largest_up + std::abs(gate.value) * ups[i].magnitude};
    }
    return results;
  }

 private:
  std::vector<Traced> sums(size_t n, const std::vector<size_t>& rows) const {
    const std::vector<double> weights = weights_of_output(spec_, data_, n);
    const Tensor* biases = data_.find("bias");
    const double bias = biases != nullptr ? biases->at(n) : 0;
    std::vector<Traced> results;
    std::vector<double> x(spec_.k);
    for (const size_t m : rows) {
      const bool is_plain = normalised_.empty();
      if (is_plain) data_.tensors.at("x").read(m * spec_.k, x);
      Traced sum = {bias, std::abs(bias)};
      for (size_t k = 0; k < x.size(); ++k) {
        const Traced input = is_plain ? Traced{x[k], std::abs(x[k])} : normalised_[m][k];
        sum.value += input.value * weights[k];
        sum.magnitude += input.magnitude * std::abs(weights[k]);
      }
      results.push_back(sum);
    }
    return results;
  }

  const Conv1x1Spec& spec_;
  const Case& data_;
  std::vector<TracedRow> normalised_;  // Empty without a norm.
};

}  // namespace

ExpectedElements golden(const Conv1x1Spec& spec, const Case& data, Columns columns,
                        const Sampling& sampling) {
  const Layer layer(spec, data);
  const Tensor* residuals = data.find("residual");
  // Each sampled column decodes its weights once and draws its own rows, so few rows a column reach many
  // tiles.
  const size_t elements = std::max<size_t>(sampling.multiply_adds / spec.k, 256);
  const Random random(sampling.seed);
  const std::vector<size_t> sampled = sample_indices(columns.count, elements / std::min(spec.m, 16U), random);
  std::vector<ExpectedElements> parts(sampled.size());
  parallel_for(sampled.size(), [&](size_t i) {
    const std::vector<size_t> rows = sample_indices(spec.m, elements / sampled.size(), random.fork(i));
    const std::vector<Traced> results = layer.activated(columns.first + sampled[i], rows);
    for (size_t r = 0; r < rows.size(); ++r) {
      const size_t index = rows[r] * columns.count + sampled[i];
      const double residual = residuals != nullptr ? residuals->at(index) : 0;
      parts[i].push_back(
          {index, results[r].value + residual, kErrorPerTerm * (results[r].magnitude + std::abs(residual))});
    }
  });
  return concatenate(parts);
}

}  // namespace kiln::bench
