// How a row's keys are divided among workgroups, and who joins the parts.
#pragma once

#include "dispatchers/attention/planner.h"

namespace kiln::attention {

struct Splitting {
  uint32_t splits = 1;
  bool merges_itself = false;
  // Splits that an invocation of the attention kernel loads at a time.
  uint32_t joined_splits = 1;
};

// `tiles` counts the workgroups of one split. Each of the cache's `windows` gets that many splits.
Splitting choose_splitting(const Problem& problem, const TiledKernel& kernel, uint64_t tiles,
                           uint32_t windows, const DeviceFacts& device, Choices& choices);

// Adds the dispatch that joins the splits, for a kernel that does not.
void dispatch_merge(const Problem& problem, pack::BufferRef partials, uint32_t splits,
                    const DeviceFacts& device, OpPlan& plan);

}  // namespace kiln::attention
