#version 460
// Attention on matrix units. Each subgroup keeps FRAGMENTS square fragments of rows, and its scores never
// leave registers: sums and A share one map, so the weights become the next product's A in place.
// VALUE_SUBGROUPS subgroups repeat the same scores and divide the value columns, which serves large heads
// and tiles with too few rows to share out.
#include "interface.h"

const uint TILE_ROWS = WORKGROUP_SIZE / LANES / VALUE_SUBGROUPS * FRAGMENTS * SIDE;
#define EXCHANGE_SLOTS APPENDING_SLOTS

#include "common/fragment_map.h"
#include "common/grid.h"
#include "common/reduce.h"
#include "common/staging.h"
#include "common/tensor.h"
#include "common/unroll.h"
#include "kv_cache/new_tokens.h"
#include "tile.h"
#include "operands.h"
#include "finish.h"
#include "merge_last.h"

#define LeftFragment coopmat<float16_t, gl_ScopeSubgroup, SIDE, SIDE, gl_MatrixUseA>
#define RightFragment coopmat<float16_t, gl_ScopeSubgroup, SIDE, SIDE, gl_MatrixUseB>
#define SumFragment coopmat<float, gl_ScopeSubgroup, SIDE, SIDE, gl_MatrixUseAccumulator>

const uint ELEMENTS = SIDE * SIDE / LANES;
const uint SLOTS = FRAGMENTS * LANE_ROWS;
const uint HEAD_STEPS = (HEAD_SIZE + SIDE - 1) / SIDE;
const uint KEY_STEPS = TILE_KEYS / SIDE;
const uint VALUE_STEPS = (VALUE_SIZE + SIDE * VALUE_SUBGROUPS - 1) / (SIDE * VALUE_SUBGROUPS);
const uint STEP_OCTETS = SIDE / 8;

// A new reference puts the largest weight at 2^7, clear of f16's underflow, and stays until one passes 2^15.
const float LOG2_FRESH_WEIGHT = 7, LOG2_LARGEST_WEIGHT = 15;

#include "coopmat_stages.h"

LeftFragment queries[FRAGMENTS * HEAD_STEPS], weights[FRAGMENTS * KEY_STEPS];
SumFragment scores[FRAGMENTS * KEY_STEPS], values[FRAGMENTS * VALUE_STEPS];
// For each row that the lane has part of. Sums cover the lane's own columns until the end.
float scales[SLOTS], references[SLOTS], sums[SLOTS];

uvec2 lane_cell() { return cell_of(gl_SubgroupInvocationID, LANE_MAP); }
uint slot_of(uint fragment, uint element) {
  return fragment * LANE_ROWS + index_of(cell_of(element, ELEMENT_MAP).x, 0, SLOT_MAP);
}
uint column_of(uint step, uint element) { return step * SIDE + cell_of(element, ELEMENT_MAP).y + lane_cell().y; }
uint first_value_step() { return gl_SubgroupID % VALUE_SUBGROUPS * VALUE_STEPS; }

uint first_row_of(uint fragment) { return (gl_SubgroupID / VALUE_SUBGROUPS * FRAGMENTS + fragment) * SIDE; }

uint tile_row_of(uint slot) {
  return first_row_of(slot / LANE_ROWS) + lane_cell().x + cell_of(slot % LANE_ROWS, SLOT_MAP).x;
}

// Takes in the lane, if there is one, that has the same row and the column that differs by this bit.
float across_column_bit(float value, uint bit, bool is_sum) {
  uint distance = index_of(0, bit, LANE_MAP);
  if (distance == 0) return value;
  float other = subgroupShuffleXor(value, distance);
  return is_sum ? value + other : max(value, other);
}

// Combines the lanes that share a row.
float across_row(float value, bool is_sum) {
  value = across_column_bit(across_column_bit(value, 1, is_sum), 2, is_sum);
  return across_column_bit(across_column_bit(value, 4, is_sum), 8, is_sum);
}

#define FOR_EACH_ELEMENT(steps)                                   \
  [[unroll]] for (uint fragment = 0; fragment < FRAGMENTS; ++fragment) \
  [[unroll]] for (uint step = 0; step < (steps); ++step)          \
  [[unroll]] for (uint element = 0; element < ELEMENTS; ++element)
#define FOR_EACH_SLOT [[unroll]] for (uint slot = 0; slot < SLOTS; ++slot)

// f32 queries are scaled into f16's range, row by row.
shared uint largest_queries[TILE_ROWS];

float query_gain(uint tile_row) {
  return Q_TYPE == TYPE_F32 ? gain_for_f16(uintBitsToFloat(largest_queries[tile_row])) : 1;
}

void measure_queries() {
  for (uint row = gl_LocalInvocationIndex; row < TILE_ROWS; row += WORKGROUP_SIZE) largest_queries[row] = 0;
  barrier();
  const uint QUADS = (HEAD_SIZE + 3) / 4;
  [[unroll]] for (uint first = 0; first < TILE_ROWS * QUADS; first += WORKGROUP_SIZE) {
    uint i = min(first + gl_LocalInvocationIndex, TILE_ROWS * QUADS - 1);
    vec4 quad = abs(load_query_quad(i / QUADS, i % QUADS * 4));
    atomicMax(largest_queries[i / QUADS], floatBitsToUint(largest_of(quad)));
  }
  barrier();
}

// Queries pass through the keys' tile, as many rows at a time as it holds.
void load_queries() {
  const uint OCTETS = HEAD_STEPS * STEP_OCTETS;
  const uint ROUND_ROWS = TILE_ROWS < TILE_KEYS ? TILE_ROWS : TILE_KEYS;
  if (Q_TYPE == TYPE_F32) measure_queries();
  for (uint round_row = 0; round_row < TILE_ROWS; round_row += ROUND_ROWS) {
    [[unroll]] for (uint first = 0; first < ROUND_ROWS * OCTETS; first += WORKGROUP_SIZE) {
      uint i = first + gl_LocalInvocationIndex, row = round_row + i / OCTETS;
      if (ROUND_ROWS * OCTETS % WORKGROUP_SIZE != 0 && i >= ROUND_ROWS * OCTETS) break;
      k_tile[i / OCTETS * k_STRIDE + i % OCTETS] = load_query_octet(row, i % OCTETS, query_gain(row));
    }
    barrier();
    [[unroll]] for (uint fragment = 0; fragment < FRAGMENTS; ++fragment) {
      uint row = first_row_of(fragment) - round_row;
      if (ROUND_ROWS != TILE_ROWS && row >= ROUND_ROWS) continue;
      [[unroll]] for (uint step = 0; step < HEAD_STEPS; ++step) {
        coopMatLoad(queries[fragment * HEAD_STEPS + step], k_tile, row * k_STRIDE + step * STEP_OCTETS, k_STRIDE,
                    gl_CooperativeMatrixLayoutRowMajor);
      }
    }
    barrier();
  }
  FOR_EACH_SLOT scales[slot] = p.scale * invert_gain(query_gain(tile_row_of(slot)));
}

void score_tile(uint first_key) {
  [[unroll]] for (uint i = 0; i < FRAGMENTS * KEY_STEPS; ++i) scores[i] = SumFragment(0);
  [[unroll]] for (uint i = 0; i < HEAD_STEPS * KEY_STEPS; ++i) {
    uint head_step = i / KEY_STEPS, key_step = i % KEY_STEPS;
    RightFragment keys;
    coopMatLoad(keys, k_tile, key_step * SIDE * k_STRIDE + head_step * STEP_OCTETS, k_STRIDE,
                gl_CooperativeMatrixLayoutColumnMajor);
    [[unroll]] for (uint fragment = 0; fragment < FRAGMENTS; ++fragment) {
      uint sum = fragment * KEY_STEPS + key_step;
      scores[sum] = coopMatMulAdd(queries[fragment * HEAD_STEPS + head_step], keys, scores[sum]);
    }
  }

  FOR_EACH_ELEMENT(KEY_STEPS) {
    uint sum = fragment * KEY_STEPS + step, slot = slot_of(fragment, element);
    scores[sum][element] = score_of(scores[sum][element], scales[slot], clamp_row(tile_row_of(slot)),
                                    first_key + column_of(step, element));
  }
  if (!SCATTERED && first_key >= seen_by_all.x && first_key + TILE_KEYS <= seen_by_all.y) return;
  uvec2 visible[SLOTS];
  FOR_EACH_SLOT visible[slot] = visible_keys(clamp_row(tile_row_of(slot)));
  FOR_EACH_ELEMENT(KEY_STEPS) {
    uint sum = fragment * KEY_STEPS + step;
    scores[sum][element] =
        hide_outside(visible[slot_of(fragment, element)], first_key + column_of(step, element), scores[sum][element]);
  }
}

void raise_references() {
  float largest[SLOTS];
  FOR_EACH_SLOT largest[slot] = LOWEST_REFERENCE;
  FOR_EACH_ELEMENT(KEY_STEPS) {
    uint slot = slot_of(fragment, element);
    largest[slot] = max(largest[slot], scores[fragment * KEY_STEPS + step][element]);
  }
  float excess = 0;
  FOR_EACH_SLOT excess = max(excess, log2_weight_of(largest[slot], references[slot]));
  if (!subgroupAny(excess > LOG2_LARGEST_WEIGHT)) return;

  float factors[SLOTS];
  FOR_EACH_SLOT {
    float fresh = across_row(largest[slot], false) - LOG2_FRESH_WEIGHT * score_unit() / LOG2_E;
    float reference = max(references[slot], fresh);
    factors[slot] = weight_of(references[slot], reference);
    references[slot] = reference;
    sums[slot] *= factors[slot];
  }
  FOR_EACH_ELEMENT(VALUE_STEPS) values[fragment * VALUE_STEPS + step][element] *= factors[slot_of(fragment, element)];
}

void weigh_scores() {
  FOR_EACH_ELEMENT(KEY_STEPS) {
    uint sum = fragment * KEY_STEPS + step, slot = slot_of(fragment, element);
    float weight = weight_of(scores[sum][element], references[slot]);
    sums[slot] += weight;
    weights[sum][element] = float16_t(weight);
  }
}

void accumulate_values() {
  [[unroll]] for (uint i = 0; i < KEY_STEPS * VALUE_STEPS; ++i) {
    uint key_step = i / VALUE_STEPS, value_step = i % VALUE_STEPS;
    RightFragment tile;
    coopMatLoad(tile, v_tile, key_step * SIDE * v_STRIDE + (first_value_step() + value_step) * STEP_OCTETS,
                v_STRIDE, gl_CooperativeMatrixLayoutRowMajor);
    [[unroll]] for (uint fragment = 0; fragment < FRAGMENTS; ++fragment) {
      uint sum = fragment * VALUE_STEPS + value_step;
      values[sum] = coopMatMulAdd(weights[fragment * KEY_STEPS + key_step], tile, values[sum]);
    }
  }
}

float row_factors[SLOTS];

void store_step(uint step) {
  // The next column is in another element of this lane, or else in the same element of another lane.
  uint next_element = index_of(0, 1, ELEMENT_MAP), next_lane = index_of(0, 1, LANE_MAP);
  [[unroll]] for (uint i = 0; i < FRAGMENTS * ELEMENTS; ++i) {
    uint element = i % ELEMENTS, sum = i / ELEMENTS * VALUE_STEPS + step, slot = slot_of(i / ELEMENTS, element);
    if ((element & next_element) != 0) continue;
    vec2 pair = vec2(values[sum][element], values[sum][element | next_element]);
    if (next_lane != 0) pair.y = subgroupShuffleXor(pair.x, next_lane);
    if ((gl_SubgroupInvocationID & next_lane) != 0) continue;
    store_values(tile_row_of(slot), column_of(first_value_step() + step, element), pair, row_factors[slot]);
  }
}

void store_rows() {
  FOR_EACH_SLOT {
    vec2 state = vec2(references[slot], across_row(sums[slot], true));
    row_factors[slot] = finish_row(tile_row_of(slot), state, lane_cell().y == 0 && first_value_step() == 0);
  }
  CALL_UNROLLED(store_step, VALUE_STEPS)
}

// Keys and values take turns: one is published while the other is multiplied. DEEP_PREFETCH spends the
// registers to keep a whole tile of each in flight, which pays where memory is the limit.
void attend(uint tile) {
  fetch_k(tile * TILE_KEYS, 0);
  if (DEEP_PREFETCH) fetch_v(tile * TILE_KEYS, 0);
  take_fresh_tokens();
  load_queries();
  do {
    uint following = next_tile(tile + 1);
    uint ahead = (following < split_tiles.y ? following : tile) * TILE_KEYS;

    publish_k(0, tile * TILE_KEYS);
    if (DEEP_PREFETCH) fetch_k(ahead, 0); else fetch_v(tile * TILE_KEYS, 0);
    barrier();
    score_tile(tile * TILE_KEYS);
    raise_references();
    weigh_scores();

    publish_v(0, tile * TILE_KEYS);
    if (DEEP_PREFETCH) fetch_v(ahead, 0); else fetch_k(ahead, 0);
    barrier();
    accumulate_values();
    tile = following;
  } while (tile < split_tiles.y);
}

void main() {
  locate_tile();
  if (is_surplus()) return;
  FOR_EACH_SLOT references[slot] = LOWEST_REFERENCE;
  FOR_EACH_SLOT sums[slot] = 0;
  [[unroll]] for (uint i = 0; i < FRAGMENTS * VALUE_STEPS; ++i) values[i] = SumFragment(0);

  uint tile = next_tile(split_tiles.x);
  if (tile < split_tiles.y) attend(tile);
  store_rows();
  merge_if_last();
}
