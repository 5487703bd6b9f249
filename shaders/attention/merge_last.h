// With MERGES, whichever split of a tile finishes last joins them all, in their own order. No workgroup waits
// for another.
#include "splits.h"

bool is_surplus() { return MERGES && split >= working_splits; }

shared uint finished_splits;

void share_all_writes() {
  controlBarrier(gl_ScopeWorkgroup, gl_ScopeWorkgroup, gl_StorageSemanticsBuffer | gl_StorageSemanticsShared,
                 gl_SemanticsAcquireRelease);
}

void merge_if_last() {
  if (!MERGES || working_splits == 1) return;
  uint counter = (workgroup_id().y * p.batch + sequence) * p.kv_heads + kv_head;
  share_all_writes();
  if (gl_LocalInvocationIndex == 0) {
    finished_splits = 1 + atomicAdd(WORD(counters, counter), 1, gl_ScopeQueueFamily, gl_StorageSemanticsBuffer,
                                    gl_SemanticsAcquireRelease);
    if (finished_splits == working_splits) WORD(counters, counter) = 0;
  }
  share_all_writes();
  if (finished_splits != working_splits) return;

  for (uint i = gl_LocalInvocationIndex; i < (last_row + 1 - first_row) * VALUE_QUADS; i += WORKGROUP_SIZE) {
    uvec2 row = tensor_row(first_row + i / VALUE_QUADS);
    uint quad = i % VALUE_QUADS;
    store_joined(row, quad, join_splits(row, quad, 0, 1, working_splits));
  }
}
