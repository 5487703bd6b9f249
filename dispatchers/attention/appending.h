// Who adds a call's new tokens to the caches: the attention kernel itself, or a dispatch before it.
#pragma once

#include "dispatchers/attention/planner.h"

namespace kiln::attention {

// Fills the tokens, rotation and fresh tokens of `parts`. Gives the shared memory that they add to `kernel`.
uint32_t arrange_appending(const Problem& problem, const TiledKernel& kernel, const DeviceFacts& device,
                           Choices& choices, SharedParts& parts, OpPlan& plan);

}  // namespace kiln::attention
