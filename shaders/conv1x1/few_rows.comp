#version 460
// conv1x1 on matrix units, for so few rows that reading the weights is the cost. The subgroups of a
// workgroup share the same outputs and split the depth, each with STEPS steps of weights in flight.
#include "interface.h"

const uint HELD_STEPS = STEPS;

#include "common/grid.h"
#include "common/tensor.h"
#include "common/unroll.h"
#include "layout.h"
#include "epilogue.h"
#include "fragments.h"

const uint SUBGROUPS = WORKGROUP_SIZE / LANES;
// Sums meet in shared memory, ROUND_BLOCKS blocks at a time. The padding avoids bank conflicts.
const uint ROUND_ROWS = ROUND_BLOCKS * FRAGMENT_ROWS;
const uint ROUND_STRIDE = SUBGROUP_PAIRS + 2;
shared vec2 round_sums[SUBGROUPS * ROUND_ROWS * ROUND_STRIDE];

uint first_row() { return workgroup_id().x * SUBGROUP_ROWS; }
uint first_pair() { return workgroup_id().y * SUBGROUP_PAIRS; }

uvec4 load_x_octet(uint step, uint row, uint octet) {
  return read_x(first_row() + row, step * STEP_CHUNKS * 2 + octet);
}

void share_round(uint first_block) {
  [[unroll]] for (uint block = 0; block < ROUND_BLOCKS; ++block) FOR_EACH_PAIR_OF_A_BLOCK {
    uvec2 place = pair_place(block, fragment, element);
    round_sums[(gl_SubgroupID * ROUND_ROWS + place.x) * ROUND_STRIDE + place.y] =
        pair_sums(first_block + block, fragment, element, first_row() + first_block * FRAGMENT_ROWS + place.x);
  }
}

void store_round(uint round_row) {
  for (uint i = gl_LocalInvocationIndex; i < ROUND_ROWS * SUBGROUP_PAIRS; i += WORKGROUP_SIZE) {
    uvec2 place = uvec2(i / SUBGROUP_PAIRS, i % SUBGROUP_PAIRS);
    uint row = round_row + place.x, pair = first_pair() + place.y;
    if (row >= p.rows) break;
    vec2 total = vec2(0);
    [[unroll]] for (uint subgroup = 0; subgroup < SUBGROUPS; ++subgroup) {
      total += round_sums[(subgroup * ROUND_ROWS + place.x) * ROUND_STRIDE + place.y];
    }
    store_outputs(row, pair, total);
  }
}

void finish_round(uint round) {
  if (round != 0) barrier();
  share_round(round * ROUND_BLOCKS);
  barrier();
  store_round(first_row() + round * ROUND_ROWS);
}

void main() {
  start_sums(first_pair());
  for (uint step = gl_SubgroupID * STEPS; step * STEP_CHUNKS < p.chunks; step += SUBGROUPS * STEPS) {
    [[unroll]] for (uint held = 0; held < STEPS; ++held) fetch_step(held, step + held);
    [[unroll]] for (uint held = 0; held < STEPS; ++held) multiply_step(held, step + held);
  }
  CALL_UNROLLED(finish_round, BLOCKS / ROUND_BLOCKS)
}
