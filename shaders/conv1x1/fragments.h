// One subgroup's product of FRAGMENTS fragments of weights (A) and BLOCKS blocks of rows (B).
//
// Weights are decoded straight into A. The order of a dot product is free, so each lane simply takes whole
// cells: a step covers one chunk for each lane along A's depth, and the host renumbers the maps so that
// a fragment's row is slot + LANE_OUTPUTS * lane and its depth is slot + LANE_DEPTH * lane.
//
// The includer sets HELD_STEPS and defines load_x_octet.
#include "common/fragment_map.h"

#define WeightFragment coopmat<float16_t, gl_ScopeSubgroup, FRAGMENT_OUTPUTS, FRAGMENT_DEPTH, gl_MatrixUseA>
#define InputFragment coopmat<float16_t, gl_ScopeSubgroup, FRAGMENT_DEPTH, FRAGMENT_ROWS, gl_MatrixUseB>
#define SumFragment coopmat<float, gl_ScopeSubgroup, FRAGMENT_OUTPUTS, FRAGMENT_ROWS, gl_MatrixUseAccumulator>

const uint STEP_CHUNKS = FRAGMENT_DEPTH / LANE_DEPTH;
const uint LANE_PAIRS = LANE_OUTPUTS / 2;
const uint STEP_CELLS = FRAGMENTS * LANE_PAIRS;
const uint HELD_CELLS = HELD_STEPS * STEP_CELLS;
const uint HALF_FRAGMENTS = FRAGMENTS / HALVES;
const uint SUBGROUP_PAIRS = HALF_FRAGMENTS * FRAGMENT_OUTPUTS / 2;
const uint SUBGROUP_ROWS = BLOCKS * FRAGMENT_ROWS;
// Products that use up an octet, and the octets that a lane of B takes part of for each.
const uint PHASES = 8 / LANE_DEPTH;
const uint RUNS = FRAGMENT_DEPTH * FRAGMENT_ROWS / (LANES * LANE_DEPTH);
const uint SUM_ELEMENTS = FRAGMENT_OUTPUTS * FRAGMENT_ROWS / LANES;

#include "weights.h"

// `row` counts from the subgroup's first; `source` is whatever the includer gave multiply_step.
uvec4 load_x_octet(uint source, uint row, uint octet);

SumFragment sums[FRAGMENTS * BLOCKS];
uvec2 gains[STEP_CELLS];
uint lane_first_pair;

uint pair_of_cell(uint cell) {
  uint fragment = cell / LANE_PAIRS;
  return pair_in_half(lane_first_pair + fragment % HALF_FRAGMENTS * (FRAGMENT_OUTPUTS / 2) + cell % LANE_PAIRS,
                      fragment / HALF_FRAGMENTS);
}

void start_sums(uint first_pair) {
  lane_first_pair = first_pair + cell_of(gl_SubgroupInvocationID, A_LANES).x / 2;
  [[unroll]] for (uint cell = 0; cell < STEP_CELLS; ++cell) gains[cell] = load_gains(pair_of_cell(cell));
  [[unroll]] for (uint i = 0; i < FRAGMENTS * BLOCKS; ++i) sums[i] = SumFragment(0);
}

// Past the last chunk the weights repeat and x is zero.
void fetch_step(uint held, uint step) {
  uint chunk = step * STEP_CHUNKS + cell_of(gl_SubgroupInvocationID, A_LANES).y / LANE_DEPTH;
  if (RAGGED_DEPTH) chunk = min(chunk, p.chunks - 1);
  [[unroll]] for (uint cell = 0; cell < STEP_CELLS; ++cell) {
    fetch_cell(held * STEP_CELLS + cell, pair_of_cell(cell), chunk);
  }
}

uvec4 read_x(uint row, uint octet) {
  if (RAGGED_DEPTH && octet >= p.chunks * 2) return uvec4(0);
  return WORDS4(prepared, min(row, p.rows - 1) * (p.prepared_stride / 8) + octet);
}

float read_row_scale(uint row) { return SCALED_ROWS ? uintBitsToFloat(WORD(row_scales, min(row, p.rows - 1))) : 1; }

WeightFragment weight_fragments[FRAGMENTS * PHASES];
InputFragment input_fragments[PHASES];

void decode_weights(uint held, uint octet) {
  [[unroll]] for (uint i = 0; i < STEP_CELLS * 8; ++i) {
    uint cell = i / 8, side = i / 4 % 2, k = i % 4 * 2;
    f16vec2 duo = decode_duo_f16(held * STEP_CELLS + cell, side, octet * 8 + k, gains[cell]);
    [[unroll]] for (uint j = 0; j < 2; ++j) {
      uint element = index_of(cell % LANE_PAIRS * 2 + side, (k + j) % LANE_DEPTH, A_ELEMENTS);
      weight_fragments[cell / LANE_PAIRS * PHASES + (k + j) / LANE_DEPTH][element] = duo[j];
    }
  }
}

void gather_inputs(uint source, uint block, uint octet) {
  [[unroll]] for (uint run = 0; run < RUNS; ++run) {
    uvec2 start = cell_of(run, B_RUNS);
    uvec2 cell = start + cell_of(gl_SubgroupInvocationID, B_LANES);
    uvec4 words = load_x_octet(source, block * FRAGMENT_ROWS + cell.y, cell.x / LANE_DEPTH * 2 + octet);
    [[unroll]] for (uint k = 0; k < 8; ++k) {
      uint element = index_of(start.x + k % LANE_DEPTH, start.y, B_ELEMENTS);
      input_fragments[k / LANE_DEPTH][element] = unpackFloat2x16(words[k / 2])[k % 2];
    }
  }
}

void multiply_step(uint held, uint source) {
  [[unroll]] for (uint octet = 0; octet < 2; ++octet) {
    decode_weights(held, octet);
    [[unroll]] for (uint block = 0; block < BLOCKS; ++block) {
      gather_inputs(source, block, octet);
      [[unroll]] for (uint i = 0; i < PHASES * FRAGMENTS; ++i) {
        uint phase = i / FRAGMENTS, fragment = i % FRAGMENTS, sum = block * FRAGMENTS + fragment;
        sums[sum] = coopMatMulAdd(weight_fragments[fragment * PHASES + phase], input_fragments[phase], sums[sum]);
      }
    }
  }
}

// A lane holds both outputs of a pair, and finds them under the element of the first.
#define FOR_EACH_PAIR_OF_A_BLOCK                                            \
  [[unroll]] for (uint fragment = 0; fragment < HALF_FRAGMENTS; ++fragment) \
  [[unroll]] for (uint element = 0; element < SUM_ELEMENTS; ++element)      \
  if (cell_of(element, C_ELEMENTS).x % 2 == 0)

// The (row, pair) of those sums, counted from the subgroup's first.
uvec2 pair_place(uint block, uint fragment, uint element) {
  uvec2 cell = cell_of(element, C_ELEMENTS) + cell_of(gl_SubgroupInvocationID, C_LANES);
  return uvec2(block * FRAGMENT_ROWS + cell.y, (fragment * FRAGMENT_OUTPUTS + cell.x) / 2);
}

// Those sums without the weights' gains and that of their row, undone in the order that stays in f32's range.
vec2 half_sums(uint block, uint fragment, uint element, float row_scale) {
  uint sum = block * FRAGMENTS + fragment, cell = fragment * LANE_PAIRS + cell_of(element, C_ELEMENTS).x / 2;
  vec2 scaled = vec2(sums[sum][element], sums[sum][element | index_of(1, 0, C_ELEMENTS)]);
  vec2 weight_scales = invert_gains(unpack_parameters(gains[cell]));
  if (!SCALED_ROWS) return scaled * weight_scales;
  precise vec2 in_turn = scaled * weight_scales * row_scale, at_once = scaled * (weight_scales * row_scale);
  return mix(at_once, in_turn, equal(lessThan(weight_scales, vec2(1)), bvec2(row_scale < 1)));
}

// As store_outputs takes them.
vec4 pair_sums(uint block, uint fragment, uint element, float row_scale) {
  return vec4(half_sums(block, fragment, element, row_scale),
              half_sums(block, fragment + FRAGMENTS - HALF_FRAGMENTS, element, row_scale));
}
