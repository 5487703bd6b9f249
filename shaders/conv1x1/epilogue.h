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
    store_y_pair(row * p.y_stride + channel, 2, true, values);
  } else if (Y_PARTS == 2 || channel < y3_first) {
    store_y2_pair(row * p.y2_stride + channel - p.y_outputs, 2, true, values);
  } else {
    store_y3_pair(row * p.y3_stride + channel - y3_first, 2, true, values);
  }
}

// What a pair of outputs takes from memory besides its sums.
struct Addends {
  vec4 bias;
  vec2 residual;
};

uint output_index(uint row, uint pair, uint stride) {
  return element_index(row, pair * 2, stride, p.y_pixels, Y_NC4HW4);
}

Addends load_addends(uint row, uint pair) {
  int count = row < p.rows ? int(p.outputs) - int(pair * 2) : 0;
  Addends addends = Addends(vec4(0), vec2(0));
  if (BIAS_TYPE != TYPE_NONE) addends.bias.xy = load_bias_pair(pair * 2, count, EVEN_OUTPUTS);
  if (BIAS_TYPE != TYPE_NONE && GATED) addends.bias.zw = load_bias_pair(p.outputs + pair * 2, count, true);
  if (RESIDUAL_TYPE != TYPE_NONE) {
    addends.residual = load_residual_pair(output_index(row, pair, p.residual_stride), count, EVEN_OUTPUTS);
  }
  return addends;
}

// Takes the sums of outputs 2 * pair and 2 * pair + 1, with the second half's in zw. Rows and outputs that do
// not exist are dropped.
void store_outputs(uint row, uint pair, vec4 sums, Addends addends) {
  int count = int(p.outputs) - int(pair * 2);
  int stored = Y_NC4HW4 ? int(divide_up(p.outputs, 4) * 4) - int(pair * 2) : count;
  if (row >= p.rows || stored <= 0) return;

  if (BIAS_TYPE != TYPE_NONE) sums += addends.bias;
  vec2 values = activate(sums.xy, ACTIVATION);
  if (GATED) values *= sums.zw;
  if (RESIDUAL_TYPE != TYPE_NONE) values += addends.residual;
  if (Y_NC4HW4) values = first_of(values.xyxy, count, 0).xy;
  if (Y_PARTS > 1) {
    store_part(row, pair * 2, values);
  } else {
    store_y_pair(output_index(row, pair, p.y_stride), stored, Y_NC4HW4 || EVEN_OUTPUTS, values);
  }
}

void store_outputs(uint row, uint pair, vec4 sums) { store_outputs(row, pair, sums, load_addends(row, pair)); }

// Where one slice of a split depth keeps its sums for a pair, in units of HALVES pairs.
uint partial_index(uint split, uint row, uint pair) {
  return (split * p.rows + row) * divide_up(p.outputs, 2) + pair;
}
