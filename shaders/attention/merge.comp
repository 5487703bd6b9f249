#version 460
// Joins the splits of each row's keys. SPLIT_LANES neighbouring invocations share one quad of value columns.
#include "interface.h"

#include "common/grid.h"
#include "common/reduce.h"
#include "common/tensor.h"
#include "result.h"

vec2 state = vec2(LOWEST_REFERENCE, 0);
vec4 values = vec4(0);

void absorb(vec2 other_state, vec4 other_values) {
  vec4 merged = merge_states(state, other_state);
  state = merged.xy;
  values = values * merged.z + other_values * merged.w;
}

void main() {
  uint lane = invocation_id() % SPLIT_LANES;
  uint item = workgroup_id().x * (WORKGROUP_SIZE / SPLIT_LANES) + invocation_id() / SPLIT_LANES;
  uint row = item / VALUE_QUADS, quad = item % VALUE_QUADS;

  for (uint split = lane; split < p.splits && row < p.rows; split += SPLIT_LANES) {
    uint first = first_partial_quad(row, split);
    absorb(uintBitsToFloat(partials_u32x2[(first + VALUE_QUADS) * 2]), uintBitsToFloat(partials_u32x4[first + quad]));
  }
  [[unroll]] for (uint distance = 1; distance < SPLIT_LANES; distance *= 2) {
    absorb(exchange(vec4(state, 0, 0), distance).xy, exchange(values, distance));
  }
  if (lane != 0 || row >= p.rows) return;

  values *= normaliser(row, state);
  store_result(row, quad * 4, values.xy);
  store_result(row, quad * 4 + 2, values.zw);
}
