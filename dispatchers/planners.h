// Each op's planner: a pure function from a description and a device's facts to dispatches.
// A planner throws KILN_INVALID for a description that breaks a rule, and KILN_UNSUPPORTED for one past the
// device's limits.
#pragma once

#include "dispatchers/op_plan.h"
#include "kiln/kiln.h"

#define KILN_OPS(X) \
  X(attention)      \
  X(conv1x1) X(convert) X(elementwise) X(embedding) X(kv_append) X(norm) X(rope) X(softmax) X(top_k)

#define KILN_DECLARE_PLANNER(op)                                                                          \
  namespace kiln::op {                                                                                    \
  OpPlan plan(const kiln_##op##_desc& desc, const DeviceFacts& device, const kiln_plan_options& options); \
  }
KILN_OPS(KILN_DECLARE_PLANNER)
#undef KILN_DECLARE_PLANNER
