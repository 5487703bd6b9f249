// Where a workgroup's results go: into y, or into `partials` if other splits have more of them.
#include "splits.h"

// A short cache needs fewer splits than the plan has. Only a separate merge waits for them all.
bool is_surplus() { return MERGES && split >= working_splits; }
bool is_partial() { return SPLIT && (!MERGES || working_splits > 1); }

// Call with the row's final state, before store_values; the result goes into that call.
float finish_row(uint tile_row, vec2 state, bool writes_state) {
  uint row = tensor_row(clamp_row(tile_row));
  if (!is_partial()) return normaliser(row, state);
  if (writes_state && first_row + tile_row <= last_row) {
    partials_u32x2[(first_partial_quad(row, split) + VALUE_QUADS) * 2] = floatBitsToUint(state);
  }
  return 1;
}

void store_values(uint tile_row, uint column, vec2 values, float factor) {
  if (first_row + tile_row > last_row || column >= VALUE_QUADS * 4) return;
  uint row = tensor_row(first_row + tile_row);
  if (is_partial()) {
    partials_u32x2[first_partial_quad(row, split) * 2 + column / 2] = floatBitsToUint(values);
  } else {
    store_y_pair(row * VALUE_SIZE + column, int(VALUE_SIZE) - int(column), VALUE_SIZE % 2 == 0, values * factor);
  }
}

shared uint finished_splits;

// Whichever split of the tile finishes last joins them all, in their own order. No workgroup waits for another.
void merge_if_last() {
  if (!MERGES || working_splits == 1) return;
  uint counter = (workgroup_id().y * p.batch + sequence) * p.kv_heads + kv_head;
  groupMemoryBarrier();
  barrier();
  // One invocation's fences serve the whole workgroup.
  if (gl_LocalInvocationIndex == 0) {
    memoryBarrierBuffer();
    finished_splits = atomicAdd(counters_u32[counter], 1) + 1;
    if (finished_splits == working_splits) {
      memoryBarrierBuffer();
      counters_u32[counter] = 0;
    }
  }
  groupMemoryBarrier();
  barrier();
  if (finished_splits != working_splits) return;

  for (uint i = gl_LocalInvocationIndex; i < (last_row + 1 - first_row) * VALUE_QUADS; i += WORKGROUP_SIZE) {
    uint row = tensor_row(first_row + i / VALUE_QUADS), quad = i % VALUE_QUADS;
    store_joined(row, quad, join_splits(row, quad, 0, 1, working_splits));
  }
}
