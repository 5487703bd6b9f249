// Kernels that do one thing only, to measure a device's ceilings.
#pragma once

#include "dispatchers/op_plan.h"

namespace kiln {

struct LimitPlan {
  OpPlan plan;
  double work = 0;  // Bytes or operations a call.
};

// Reads about `bytes`; with 0, it is the empty dispatch.
LimitPlan plan_read_limit(uint64_t bytes, const DeviceFacts& device);
LimitPlan plan_scalar_limit(uint32_t rounds, const DeviceFacts& device);
// The device must have the coopmat path.
LimitPlan plan_matrix_limit(uint32_t rounds, const DeviceFacts& device);

}  // namespace kiln
