#version 460
// conv1x1 on matrix units, for so many rows that arithmetic is the cost. Subgroups with neighbouring
// outputs share each stage of x, STEPS steps deep, while the next stage and its weights load. Where tiles are
// too few to fill the device, the grid's z splits the depth and conv1x1_finish adds the slices.
#include "interface.h"

const uint HELD_STEPS = 2 * STEPS;

#include "common/grid.h"
#include "common/staging.h"
#include "common/tensor.h"
#include "common/unroll.h"
#include "epilogue.h"
#include "fragments.h"

const uint STAGE_OCTETS = STEPS * STEP_CHUNKS * 2;

uvec4 as_loaded(uvec4 words, uint row, uint octet) { return words; }
DEFINE_STAGE(x, SUBGROUP_ROWS, STAGE_OCTETS, 2, read_x, as_loaded)

uvec4 load_x_octet(uint origin, uint row, uint octet) { return x_tile[origin + row * x_STRIDE + octet]; }

void fetch_stage(uint stage) {
  fetch_x(workgroup_id().x * SUBGROUP_ROWS, stage * STAGE_OCTETS);
  [[unroll]] for (uint step = 0; step < STEPS; ++step) fetch_step(STEPS + step, stage * STEPS + step);
}

uint first_pair() { return (workgroup_id().y * (WORKGROUP_SIZE / LANES) + gl_SubgroupID) * SUBGROUP_PAIRS; }

void store_block(uint block) {
  FOR_EACH_PAIR_OF_A_BLOCK {
    uvec2 place = pair_place(block, fragment, element);
    uint row = workgroup_id().x * SUBGROUP_ROWS + place.x, pair = first_pair() + place.y;
    vec4 values = pair_sums(block, fragment, element, read_row_scale(row));
    if (!is_bound(pair)) continue;
    if (!SPLIT) {
      store_outputs(row, pair, values);
    } else if (row < p.rows && pair * 2 < p.outputs) {
      uint index = partial_index(workgroup_id().z, row, pair);
      if (GATED) WORDS4(partials, index) = floatBitsToUint(values);
      else WORDS2(partials, index) = floatBitsToUint(values.xy);
    }
  }
}

void main() {
  uint first_stage = workgroup_id().z * p.split_stages;
  uint end_stage = min(first_stage + p.split_stages, divide_up(p.chunks * 2, STAGE_OCTETS));

  start_sums(first_pair());
  fetch_stage(first_stage);
  uint stage = first_stage;
  do {
    uint copy = stage % 2;
    publish_x(copy, 0);
    [[unroll]] for (uint cell = 0; cell < STEPS * STEP_CELLS; ++cell) copy_cell(cell, STEPS * STEP_CELLS + cell);
    fetch_stage(min(stage + 1, end_stage - 1));
    barrier();
    [[unroll]] for (uint step = 0; step < STEPS; ++step) {
      multiply_step(step, copy * SUBGROUP_ROWS * x_STRIDE + step * STEP_CHUNKS * 2);
    }
  } while (++stage < end_stage);
  CALL_UNROLLED(store_block, BLOCKS)
}
