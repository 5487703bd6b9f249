#pragma once

#include "dispatchers/conv1x1/problem.h"

namespace kiln::conv1x1 {

OpPlan plan(const kiln_conv1x1_desc& desc, const DeviceFacts& device, const kiln_plan_options& options);

// The paths behind it.
void dispatch_coopmat(const Problem& problem, const DeviceFacts& device, Choices& choices, OpPlan& plan);
void dispatch_portable(const Problem& problem, const DeviceFacts& device, Choices& choices, OpPlan& plan);

}  // namespace kiln::conv1x1
