#version 460
// Adds up the slices of a split depth, in a fixed order, and stores the result.
#include "interface.h"

#include "common/grid.h"
#include "common/tensor.h"
#include "layout.h"
#include "epilogue.h"

void main() {
  uint pairs = divide_up(p.outputs, 4) * 2;  // NC4HW4's padding is written too.
  uint item = workgroup_id().x * WORKGROUP_SIZE + gl_LocalInvocationIndex;
  uint row = item / pairs, pair = item % pairs;

  vec2 sums = vec2(0);
  if (row < p.rows && pair * 2 < p.outputs) {
    [[unroll]] for (uint split = 0; split < SPLITS; ++split) {
      sums += uintBitsToFloat(partials_u32x2[partial_index(split, row, pair)]);
    }
  }
  store_outputs(row, pair, sums);
}
