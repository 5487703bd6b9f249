// What shaders/conv1x1/weights.h needs to read packed weights.
#pragma once

#include <vector>

#include "dispatchers/op_plan.h"
#include "dispatchers/weights/layout.h"
#include "generated/shaders.h"

namespace kiln {

Operand weights_operand(const WeightLayout& layout);

// Runs of tiles that each fit the device's bindings: usually one, of them all.
std::vector<shaders::WeightsPart> weight_windows(const WeightLayout& layout, const pack::BufferRef& weights,
                                                 const DeviceFacts& device);

}  // namespace kiln
