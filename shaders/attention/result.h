// Turns a row's weighted values into y. A row here is (token of the batch, head).
#include "common/softmax.h"

// Scores are kept in base 2, which saves a multiply, except under a mask: its most negative finite values
// would overflow and hide keys that are only unlikely.
float score_unit() { return NATURAL_SCORES ? 1 : LOG2_E; }
float in_base_2(float difference) { return NATURAL_SCORES ? difference * LOG2_E : difference; }

DEFINE_LOADS(sinks, SINKS_TYPE)
DEFINE_STORES(y, Y_TYPE)

const uint VALUE_QUADS = (VALUE_SIZE + 3) / 4;

// What the weighted values of a row's final state are multiplied by.
float normaliser(uvec2 row, vec2 state) {
  if (state.y == 0) return 0;
  if (SINKS_TYPE == TYPE_NONE) return 1 / state.y;
  vec4 merged = merge_states(state, vec2(load_sinks(row.y) * score_unit(), 1));
  return merged.z / merged.y;
}

// Each split of a row's keys leaves its weighted values, then its state, in this many quads of `partials`.
uint first_partial_quad(uvec2 row, uint split) {
  return ((row.x * p.heads + row.y) * p.splits + split) * (VALUE_QUADS + 1);
}

uint y_start(uvec2 row) { return row.x * p.y_stride + row.y * VALUE_SIZE; }
