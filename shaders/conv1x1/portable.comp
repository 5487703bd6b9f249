#version 460
// conv1x1 without matrix units. An invocation sums LANE_ROWS rows by PAIRS pairs of outputs over its share of
// the depth. A workgroup is DEPTH_LANES by OUTPUT_LANES by as many row lanes as remain.
#include "interface.h"

const uint HELD_CELLS = PAIRS;

#include "common/grid.h"
#include "common/reduce.h"
#include "common/tensor.h"
#include "norm/row.h"
#include "epilogue.h"
#include "weights.h"

const uint ROW_LANES = WORKGROUP_SIZE / (DEPTH_LANES * OUTPUT_LANES);
const uint HALF_PAIRS = PAIRS / HALVES;

vec2 sums[LANE_ROWS * PAIRS];
RowMeasure measures[LANE_ROWS];

void accumulate_quad(uint first_row, uint chunk, uint k) {
  vec4 inputs[LANE_ROWS];
  [[unroll]] for (uint r = 0; r < LANE_ROWS; ++r) {
    inputs[r] = normalised(measures[r], load_quad(min(first_row + r, p.rows - 1), chunk * 16 + k));
  }
  [[unroll]] for (uint cell = 0; cell < PAIRS; ++cell) {
    [[unroll]] for (uint side = 0; side < 2; ++side) {
      vec4 weights = vec4(decode_duo(cell, side, k), decode_duo(cell, side, k + 2));
      [[unroll]] for (uint r = 0; r < LANE_ROWS; ++r) {
        vec4 x = inputs[r];
        float sum = fma(x.y, weights.y, fma(x.x, weights.x, sums[r * PAIRS + cell][side]));
        sums[r * PAIRS + cell][side] = fma(x.w, weights.w, fma(x.z, weights.z, sum));
      }
    }
  }
}

void main() {
  uint depth_lane = invocation_id() % DEPTH_LANES;
  uint output_lane = invocation_id() / DEPTH_LANES % OUTPUT_LANES;
  uint row_lane = invocation_id() / (DEPTH_LANES * OUTPUT_LANES);
  uint first_row = (workgroup_id().x * ROW_LANES + row_lane) * LANE_ROWS;
  uint first_pair = workgroup_id().y * OUTPUT_LANES * HALF_PAIRS + output_lane;

  [[unroll]] for (uint r = 0; r < LANE_ROWS; ++r) {
    if (NORM != NORM_NONE) measures[r] = measure_row(min(first_row + r, p.rows - 1), DEPTH_LANES * OUTPUT_LANES);
  }
  [[unroll]] for (uint i = 0; i < LANE_ROWS * PAIRS; ++i) sums[i] = vec2(0);
  for (uint chunk = depth_lane; chunk < p.chunks; chunk += DEPTH_LANES) {
    [[unroll]] for (uint cell = 0; cell < PAIRS; ++cell) {
      fetch_cell(cell, pair_in_half(first_pair + cell % HALF_PAIRS * OUTPUT_LANES, cell / HALF_PAIRS), chunk);
    }
    [[unroll]] for (uint k = 0; k < 16; k += 4) accumulate_quad(first_row, chunk, k);
  }

  [[unroll]] for (uint i = 0; i < LANE_ROWS * HALF_PAIRS; ++i) {
    uint r = i / HALF_PAIRS, cell = i % HALF_PAIRS, sum = r * PAIRS + cell;
    vec4 total = sum_across(vec4(sums[sum], GATED ? sums[sum + PAIRS - HALF_PAIRS] : vec2(0)), 1, DEPTH_LANES);
    uint pair = first_pair + cell * OUTPUT_LANES;
    if (depth_lane == 0 && is_bound(pair)) store_outputs(first_row + r, pair, total);
  }
}
