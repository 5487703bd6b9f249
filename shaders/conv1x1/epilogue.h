// Bias, activation, residual and the store, for every kernel.
#include "common/activation.h"

DEFINE_LOADS(bias, BIAS_TYPE)
DEFINE_LOADS(residual, RESIDUAL_TYPE)
DEFINE_STORES(y, Y_TYPE)

// Takes the sums of outputs 2 * pair and 2 * pair + 1. Rows and outputs that do not exist are dropped.
void store_outputs(uint row, uint pair, vec2 sums) {
  uint channel = pair * 2;
  int count = int(p.outputs) - int(channel);
  int stored = Y_NC4HW4 ? int(divide_up(p.outputs, 4) * 4) - int(channel) : count;
  if (row >= p.rows || stored <= 0) return;

  uint index = element_index(row, channel, p.outputs, p.y_pixels, Y_NC4HW4);
  if (BIAS_TYPE != TYPE_NONE) sums += load_bias_pair(channel, count, EVEN_OUTPUTS);
  sums = activate(sums, ACTIVATION);
  if (RESIDUAL_TYPE != TYPE_NONE) sums += load_residual_pair(index, count, EVEN_OUTPUTS);
  if (Y_NC4HW4) sums = mix(vec2(0), sums, lessThan(ivec2(0, 1), ivec2(count)));
  store_y_pair(index, stored, Y_NC4HW4 || EVEN_OUTPUTS, sums);
}

// Where one slice of a split depth keeps its sums for a pair.
uint partial_index(uint split, uint row, uint pair) {
  return (split * p.rows + row) * divide_up(p.outputs, 2) + pair;
}
