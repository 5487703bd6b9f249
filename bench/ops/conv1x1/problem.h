#pragma once

#include "bench/ops/conv1x1/layout.h"
#include "bench/ops/conv1x1/spec.h"
#include "bench/ops/problem.h"

namespace kiln::bench {

class Conv1x1Problem final : public Problem {
 public:
  explicit Conv1x1Problem(Case checked);

  const Conv1x1Spec& spec() const { return spec_; }
  // The floats, codes or blocks.
  const Tensor& weight_values() const;

  kiln_status plan(kiln_context* context, const kiln_plan_options* options, kiln_plan** plan) const override;
  kiln_status record(kiln_program* program, const kiln_plan* plan, const Views& views) const override;
  std::vector<Operand> operands() const override;
  Tensor blank_output() const override;
  Tensor logical_output(const Tensor& stored) const override { return y_layout().to_rows(stored); }
  std::vector<ExpectedElement> golden(const Sampling& sampling) const override;
  Work work() const override;

 private:
  ActivationLayout y_layout() const { return {spec_.y_layout, spec_.m, spec_.n, spec_.pixels}; }
  kiln_weight_source weight_source() const;

  Conv1x1Spec spec_;
  Tensor scales_;  // These two are empty where the format has none.
  Tensor offsets_;
  kiln_conv1x1_desc desc_;
  size_t packed_size_ = 0;
};

}  // namespace kiln::bench
