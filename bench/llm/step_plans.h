// The plans that a decoder's calls share.
#pragma once

#include <map>

#include "bench/llm/step.h"

namespace kiln::bench {

class StepPlans {
 public:
  // Compiles on several threads. A choice in `options` is named ROLE.ROWS.NAME, and one
  // that matches no call is refused.
  StepPlans(kiln_context* context, const std::vector<Call>& calls, const kiln_plan_options& options);

  const kiln_plan* of(const Call& call) const { return plans_.at(call.key).get(); }
  size_t scratch_size() const;

 private:
  std::map<Call::Key, PlanHandle> plans_;
};

}  // namespace kiln::bench
