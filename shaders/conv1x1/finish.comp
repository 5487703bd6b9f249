#version 460
// Adds up the slices of a split depth, in a fixed order, and stores the result.
#include "interface.h"

#include "common/grid.h"
#include "common/tensor.h"
#include "epilogue.h"

void main() {
  uint pairs = divide_up(p.outputs, 4) * 2;  // NC4HW4's padding is written too.
  uint item = grid_invocation();
  uint row = item / pairs, pair = item % pairs;

  vec4 sums = vec4(0);
  if (row < p.rows && pair * 2 < p.outputs) {
    [[unroll]] for (uint split = 0; split < SPLITS; ++split) {
      uint index = partial_index(split, row, pair);
      sums += uintBitsToFloat(GATED ? partials_u32x4[index] : partials_u32x2[index].xyxy);
    }
  }
  store_outputs(row, pair, sums);
}
