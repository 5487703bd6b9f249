// Plans for the specs that `kiln` takes.
#pragma once

#include "bench/ops/attention/spec.h"
#include "bench/ops/conv1x1/spec.h"
#include "dispatchers/planners.h"

namespace kiln::test {

using bench::AttentionSpec;
using bench::Conv1x1Spec;

inline OpPlan plan_for(const Conv1x1Spec& spec, const DeviceFacts& device,
                       const kiln_plan_options& options = {}) {
  return conv1x1::plan(describe(validated(spec)), device, options);
}

inline OpPlan plan_for(const AttentionSpec& spec, const DeviceFacts& device,
                       const kiln_plan_options& options = {}) {
  return attention::plan(describe(validated(spec)), device, options);
}

}  // namespace kiln::test
