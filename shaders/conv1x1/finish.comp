#version 460
// Adds up the slices of a split depth, in a fixed order, and stores the result.
#include "interface.h"

#include "common/grid.h"
#include "common/tensor.h"
#include "epilogue.h"

uvec4 load_slice(uint split, uint row, uint pair) {
  if (STACKED) {
    uint gate = row * p.outputs + pair;
    return uvec4(WORDS2(partials, gate), WORDS2(partials, pair_in_half(gate, 1)));
  }
  uint index = partial_index(split, row, pair);
  return GATED ? WORDS4(partials, index) : WORDS2(partials, index).xyxy;
}

void main() {
  uint pairs = divide_up(p.outputs, 4) * 2;  // NC4HW4's padding is written too.
  uint item = grid_invocation();
  uint row = item / pairs, pair = item % pairs;

  vec4 sums = vec4(0);
  if (row < p.rows && pair * 2 < p.outputs) {
    // Four at a time, so that their loads overlap.
    for (uint first = 0; first < p.splits; first += 4) {
      [[unroll]] for (uint i = 0; i < 4; ++i) {
        vec4 slice = uintBitsToFloat(load_slice(min(first + i, p.splits - 1), row, pair));
        sums += first + i < p.splits ? slice : vec4(0);
      }
    }
  }
  store_outputs(row, pair, sums);
}
