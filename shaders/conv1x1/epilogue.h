// Bias, activation, gate, residual and the store, for every kernel.
#include "common/activation.h"
#include "common/layout.h"

DEFINE_LOADS(bias, BIAS_TYPE)
DEFINE_LOADS(residual, RESIDUAL_TYPE)
DEFINE_STORES(y, Y_TYPE)
DEFINE_STORES(y2, Y_TYPE)
DEFINE_STORES(y3, Y_TYPE)

// A pair of outputs takes this many pairs of sums: a gate's, and then those of the weights' second half.
const uint HALVES = GATED ? 2 : 1;
uint pair_in_half(uint pair, uint which) { return pair + which * (p.outputs / 2); }

void store_part(uint row, uint channel, vec2 values) {
  uint y3_first = p.y_outputs + p.y2_outputs;
  if (channel < p.y_outputs) {
    store_y_pair(row * p.y_outputs + channel, 2, true, values);
  } else if (Y_PARTS == 2 || channel < y3_first) {
    store_y2_pair(row * p.y2_outputs + channel - p.y_outputs, 2, true, values);
  } else {
    store_y3_pair(row * (p.outputs - y3_first) + channel - y3_first, 2, true, values);
  }
}

// Takes the sums of outputs 2 * pair and 2 * pair + 1, with the second half's in zw. Rows and outputs that do
// not exist are dropped.
void store_outputs(uint row, uint pair, vec4 sums) {
  uint channel = pair * 2;
  int count = int(p.outputs) - int(channel);
  int stored = Y_NC4HW4 ? int(divide_up(p.outputs, 4) * 4) - int(channel) : count;
  if (row >= p.rows || stored <= 0) return;

  if (BIAS_TYPE != TYPE_NONE) {
    sums.xy += load_bias_pair(channel, count, EVEN_OUTPUTS);
    if (GATED) sums.zw += load_bias_pair(p.outputs + channel, count, true);
  }
  vec2 values = activate(sums.xy, ACTIVATION);
  if (GATED) values *= sums.zw;
  if (Y_PARTS > 1) {
    store_part(row, channel, values);
    return;
  }
  uint index = element_index(row, channel, p.outputs, p.y_pixels, Y_NC4HW4);
  if (RESIDUAL_TYPE != TYPE_NONE) values += load_residual_pair(index, count, EVEN_OUTPUTS);
  if (Y_NC4HW4) values = first_of(values.xyxy, count, 0).xy;
  store_y_pair(index, stored, Y_NC4HW4 || EVEN_OUTPUTS, values);
}

// Where one slice of a split depth keeps its sums for a pair, in units of HALVES pairs.
uint partial_index(uint split, uint row, uint pair) {
  return (split * p.rows + row) * divide_up(p.outputs, 2) + pair;
}
