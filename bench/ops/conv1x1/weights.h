// A case's weights, as the library's packing calls take them.
#pragma once

#include "bench/ops/conv1x1/spec.h"
#include "bench/ops/problem.h"

namespace kiln::bench {

class WeightStack {
 public:
  // `spec` is the one read from `data`. Each matrix of its stack becomes a source of its own.
  WeightStack(const Conv1x1Spec& spec, const Case& data);

  // The floats, codes or blocks.
  const Tensor& values() const { return values_; }
  const kiln_weight_format& format() const { return format_; }
  size_t packed_size() const { return packed_size_; }
  // Named "weights". Packs when it is stored.
  Operand operand() const;

 private:
  std::vector<kiln_weight_source> sources() const;

  Conv1x1Spec spec_;
  Tensor values_;
  Tensor scales_;  // These two are empty where the format has none.
  Tensor offsets_;
  kiln_weight_format format_{};
  size_t packed_size_ = 0;
};

}  // namespace kiln::bench
