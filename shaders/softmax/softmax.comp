#version 460
// The softmax of each row. LANES invocations share a piece of one.
#include "interface.h"

#include "common/grid.h"
#include "common/reduce.h"
#include "common/softmax.h"
#include "common/tensor.h"

DEFINE_LOADS(x, X_TYPE)
DEFINE_STORES(y, Y_TYPE)

float in_base_2(float difference) { return difference * p.scale * LOG2_E; }

vec4 merge(vec4 first, vec4 second) { return vec4(merge_states(first.xy, second.xy).xy, 0, 0); }
DEFINE_REDUCTION(merge_across, merge)

vec4 weights_of(vec4 scores, float reference) {
  [[unroll]] for (uint i = 0; i < 4; ++i) scores[i] = weight_of(scores[i], reference);
  return scores;
}

vec4 load_scores(uint index, int count) {
  return first_of(load_x_quad(index, count, is_whole_quad(index, count)), count, hidden_score());
}

void main() {
  uint lane = invocation_id() % LANES, row = item_of(LANES), piece = workgroup_id().y;
  uint first = piece * p.piece_columns + lane * 4;
  uint end = row < p.rows ? min((piece + 1) * p.piece_columns, p.columns) : 0;

  vec4 state = vec4(LOWEST_REFERENCE, 0, 0, 0);
  for (uint column = first; MEASURES && column < end; column += LANES * 4) {
    vec4 scores = load_scores(row * p.x_stride + column, int(end - column));
    float reference = max(state.x, largest_of(scores));
    state.xy = vec2(reference, state.y * weight_of(state.x, reference) + dot(weights_of(scores, reference), vec4(1)));
  }
  for (uint i = lane; !MEASURES && i < p.pieces && row < p.rows; i += LANES) {
    state = merge(state, uintBitsToFloat(WORDS2(states, row * p.pieces + i)).xyxy);
  }
  state = merge_across(state, 1, LANES);

  if (!WRITES && lane == 0 && row < p.rows) WORDS2(states, row * p.pieces + piece) = floatBitsToUint(state.xy);
  float factor = state.y == 0 ? 0 : 1 / state.y;
  for (uint column = first; WRITES && column < end; column += LANES * 4) {
    uint index = row * p.y_stride + column;
    int count = int(end - column);
    vec4 weights = weights_of(load_scores(row * p.x_stride + column, count), state.x);
    store_y_quad(index, count, is_whole_quad(index, count), weights * factor);
  }
}
