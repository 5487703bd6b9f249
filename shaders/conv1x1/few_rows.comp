#version 460
// conv1x1 on matrix units, for so few rows that reading the weights is the cost. The subgroups of a
// workgroup share the same outputs and split the depth, each with STEPS steps of weights in flight.
#include "interface.h"

const uint HELD_STEPS = STEPS;
#define EXCHANGE_SLOTS PREPARING_SLOTS

#include "common/grid.h"
#include "common/reduce.h"
#include "common/tensor.h"
#include "common/unroll.h"
#include "epilogue.h"
#include "fragments.h"
#include "prepare.h"

const uint SUBGROUPS = WORKGROUP_SIZE / LANES;
// Sums meet in shared memory, ROUND_ROWS rows at a time: whole blocks, or all of a resident x. The padding
// avoids bank conflicts.
const uint ROUND_BLOCKS = (ROUND_ROWS + FRAGMENT_ROWS - 1) / FRAGMENT_ROWS;
const uint ROUND_STRIDE = HALVES * SUBGROUP_PAIRS + 2;
shared vec2 round_sums[SUBGROUPS * ROUND_ROWS * ROUND_STRIDE];

// For the fewest rows, preparing x in every workgroup costs less than a dispatch that would do it once.
const bool RESIDENT = RESIDENT_ROWS != 0;
shared uvec4 resident_x[RESIDENT_ROWS * (RESIDENT_OCTETS + 1) + 1];
shared float resident_scales[RESIDENT_ROWS + 1];

uint first_row() { return workgroup_id().x * SUBGROUP_ROWS; }
uint first_pair() { return workgroup_id().y * SUBGROUP_PAIRS; }

void store_prepared(uint row, uint quad, uvec2 words) {
  uint index = row * (RESIDENT_OCTETS + 1) + quad / 2;
  resident_x[index][quad % 2 * 2] = words.x;
  resident_x[index][quad % 2 * 2 + 1] = words.y;
}

void prepare_resident_rows() {
  uint lanes = WORKGROUP_SIZE / max(RESIDENT_ROWS, 1), row = invocation_id() / lanes;
  float scale = prepare_row(row, lanes);
  if (invocation_id() % lanes == 0) resident_scales[row] = scale;
  barrier();
}

uvec4 load_x_octet(uint step, uint row, uint octet) {
  octet += step * STEP_CHUNKS * 2;
  if (!RESIDENT) return read_x(first_row() + row, octet);
  if (RAGGED_DEPTH && octet >= RESIDENT_OCTETS) return uvec4(0);
  return resident_x[min(row, p.rows - 1) * (RESIDENT_OCTETS + 1) + octet];
}

void share_round(uint first_block) {
  [[unroll]] for (uint block = 0; block < ROUND_BLOCKS; ++block) FOR_EACH_PAIR_OF_A_BLOCK {
    uvec2 place = pair_place(block, fragment, element);
    if (ROUND_ROWS < FRAGMENT_ROWS && place.x >= ROUND_ROWS) continue;
    uint row = first_row() + first_block * FRAGMENT_ROWS + place.x;
    vec4 values = pair_sums(first_block + block, fragment, element,
                            RESIDENT ? resident_scales[min(row, p.rows - 1)] : read_row_scale(row));
    uint index = (gl_SubgroupID * ROUND_ROWS + place.x) * ROUND_STRIDE + place.y;
    round_sums[index] = values.xy;
    if (GATED) round_sums[index + SUBGROUP_PAIRS] = values.zw;
  }
}

// Those of the first pair that this invocation stores, loaded early so that the end waits for nothing.
Addends first_addends;

void store_round(uint round) {
  for (uint i = gl_LocalInvocationIndex; i < ROUND_ROWS * SUBGROUP_PAIRS; i += WORKGROUP_SIZE) {
    uvec2 place = uvec2(i / SUBGROUP_PAIRS, i % SUBGROUP_PAIRS);
    uint row = first_row() + round * ROUND_BLOCKS * FRAGMENT_ROWS + place.x, pair = first_pair() + place.y;
    if (row >= p.rows) break;
    if (!is_bound(pair)) continue;
    vec4 total = vec4(0);
    [[unroll]] for (uint subgroup = 0; subgroup < SUBGROUPS; ++subgroup) {
      uint index = (subgroup * ROUND_ROWS + place.x) * ROUND_STRIDE + place.y;
      total.xy += round_sums[index];
      if (GATED) total.zw += round_sums[index + SUBGROUP_PAIRS];
    }
    store_outputs(row, pair, total, round == 0 && i < WORKGROUP_SIZE ? first_addends : load_addends(row, pair));
  }
}

void finish_round(uint round) {
  if (round != 0) barrier();
  share_round(round * ROUND_BLOCKS);
  barrier();
  store_round(round);
}

bool exists(uint step) { return step * STEP_CHUNKS < p.chunks; }

void fetch_turn(uint step) {
  [[unroll]] for (uint held = 0; held < STEPS; ++held) fetch_step(held, step + held);
}

void main() {
  start_sums(first_pair());
  first_addends = load_addends(first_row() + gl_LocalInvocationIndex / SUBGROUP_PAIRS,
                               first_pair() + gl_LocalInvocationIndex % SUBGROUP_PAIRS);
  uint step = gl_SubgroupID * STEPS;
  if (RESIDENT) {
    // The first weights load meanwhile.
    fetch_turn(exists(step) ? step : 0);
    prepare_resident_rows();
  }
  while (exists(step)) {
    if (!RESIDENT) fetch_turn(step);
    [[unroll]] for (uint held = 0; held < STEPS; ++held) multiply_step(held, step + held);
    step += SUBGROUPS * STEPS;
    if (RESIDENT && exists(step)) fetch_turn(step);
  }
  CALL_UNROLLED(finish_round, BLOCKS / ROUND_BLOCKS)
}
