// A planner's dispatches, compiled for one context.
#pragma once

#include <memory>
#include <span>
#include <vector>

#include "dispatchers/op_plan.h"
#include "host/buffer.h"

namespace kiln {

class Plan {
 public:
  Plan(std::shared_ptr<Context> context, OpPlan op);

  const Context& context() const { return *context_; }
  const OpPlan& op() const { return op_; }
  bool uses_counters() const;

  // Checks one view for each operand, and then appends the dispatches that run on them.
  void bind(std::span<const View> views, const View& counters, std::vector<BoundDispatch>& bound) const;

 private:
  void check_view(const Operand& operand, const View& view) const;
  void check_overlaps(std::span<const View> views) const;

  std::shared_ptr<Context> context_;
  OpPlan op_;
  std::vector<const Pipeline*> pipelines_;  // One a dispatch; the context owns them.
};

}  // namespace kiln
