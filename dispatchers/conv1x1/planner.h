#pragma once

#include "dispatchers/conv1x1/problem.h"
#include "dispatchers/planners.h"

namespace kiln::conv1x1 {

// The paths behind plan().
void dispatch_coopmat(const Problem& problem, const DeviceFacts& device, Choices& choices, OpPlan& plan);
void dispatch_portable(const Problem& problem, const DeviceFacts& device, Choices& choices, OpPlan& plan);

}  // namespace kiln::conv1x1
