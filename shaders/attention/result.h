// Turns a row's weighted values into y. Rows here count through y: (sequence, query, head).
#include "softmax.h"

DEFINE_LOADS(sinks, SINKS_TYPE)
DEFINE_STORES(y, Y_TYPE)

const uint VALUE_QUADS = (VALUE_SIZE + 3) / 4;

// What the weighted values of a row's final state are multiplied by.
float normaliser(uint row, vec2 state) {
  if (state.y == 0) return 0;
  if (SINKS_TYPE == TYPE_NONE) return 1 / state.y;
  vec4 merged = merge_states(state, vec2(load_sinks(row % p.heads) * score_unit(), 1));
  return merged.z / merged.y;
}

void store_result(uint row, uint column, vec2 values) {
  store_y_pair(row * VALUE_SIZE + column, int(VALUE_SIZE) - int(column), VALUE_SIZE % 2 == 0, values);
}

// Each split of a row's keys leaves its weighted values, then its state, in this many quads of `partials`.
uint first_partial_quad(uint row, uint split) { return (row * p.splits + split) * (VALUE_QUADS + 1); }
