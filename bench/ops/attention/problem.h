#pragma once

#include "bench/ops/attention/spec.h"
#include "bench/ops/problem.h"

namespace kiln::bench {

class AttentionProblem final : public Problem {
 public:
  explicit AttentionProblem(Case checked);

  const AttentionSpec& spec() const { return spec_; }

  kiln_status plan(kiln_context* context, const kiln_plan_options* options, kiln_plan** plan) const override;
  kiln_status record(kiln_program* program, const kiln_plan* plan, const Views& views) const override;
  std::vector<Operand> operands() const override;
  std::vector<Output> outputs() const override;
  Work work() const override;

 private:
  AttentionSpec spec_;
};

}  // namespace kiln::bench
