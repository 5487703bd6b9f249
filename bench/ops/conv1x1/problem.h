#pragma once

#include "bench/ops/conv1x1/layout.h"
#include "bench/ops/conv1x1/weights.h"

namespace kiln::bench {

class Conv1x1Problem final : public Problem {
 public:
  explicit Conv1x1Problem(Case checked);

  const Conv1x1Spec& spec() const { return spec_; }
  // The floats, codes or blocks.
  const Tensor& weight_values() const { return weights_.values(); }

  kiln_status plan(kiln_context* context, const kiln_plan_options* options, kiln_plan** plan) const override;
  kiln_status record(kiln_program* program, const kiln_plan* plan, const Views& views) const override;
  std::vector<Operand> operands() const override;
  std::vector<Output> outputs() const override;
  Work work() const override;

 private:
  ActivationLayout y_layout(size_t width) const { return {spec_.y_layout, spec_.m, width, spec_.pixels}; }

  Conv1x1Spec spec_;
  WeightStack weights_;
  kiln_conv1x1_desc desc_;
};

}  // namespace kiln::bench
