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
    // Four at a time, so that their loads overlap.
    for (uint first = 0; first < p.splits; first += 4) {
      [[unroll]] for (uint i = 0; i < 4; ++i) {
        uint index = partial_index(min(first + i, p.splits - 1), row, pair);
        vec4 slice = uintBitsToFloat(GATED ? partials_u32x4[index] : partials_u32x2[index].xyxy);
        sums += first + i < p.splits ? slice : vec4(0);
      }
    }
  }
  store_outputs(row, pair, sums);
}
