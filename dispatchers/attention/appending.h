// Who adds a call's new tokens to the caches: the attention kernel itself, or a dispatch before it.
#pragma once

#include "dispatchers/attention/planner.h"

namespace kiln::attention {

// What a kernel that appends its own tokens keeps of them; zeros if it does not.
struct FreshTokens {
  uint32_t count = 0;
  uint32_t shared_memory = 0;
};

FreshTokens choose_fresh_tokens(const Problem& problem, const TiledKernel& kernel, const DeviceFacts& device,
                                Choices& choices);

// Adds the dispatches that append, if the problem does, and gives the problem that is left.
Problem dispatch_appending(Problem problem, const DeviceFacts& device, OpPlan& plan);

}  // namespace kiln::attention
