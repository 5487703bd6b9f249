#version 460
// Attention on matrix units. Each subgroup keeps FRAGMENTS square fragments of rows, and its scores never
// leave registers: sums and A share one map, so the weights become the next product's A in place.
// VALUE_SUBGROUPS subgroups repeat the same scores and divide the value columns, which serves large heads
// and tiles with too few rows to share out. The host renumbers rows as slot + LANE_ROWS * lane.
#include "interface.h"

const uint TILE_ROWS = WORKGROUP_SIZE / LANES / VALUE_SUBGROUPS * FRAGMENTS * SIDE;

#include "common/fragment_map.h"
#include "common/grid.h"
#include "common/staging.h"
#include "common/tensor.h"
#include "tile.h"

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

#define DEFINE_OCTET_LOAD(name, type, size)                                                       \
  uvec4 load_##name##_octet(uint key, uint octet) {                                               \
    int count = int(size) - int(octet * 8);                                                       \
    if (type == TYPE_F16 && size % 8 == 0) {                                                      \
      return count > 0 ? name##_u32x4[cache_row(key) * (size / 8) + octet] : uvec4(0);            \
    }                                                                                             \
    uint index = cache_row(key) * size + octet * 8;                                               \
    return pack_octet(load_##name##_quad(index, count, size % 4 == 0),                            \
                      load_##name##_quad(index + 4, count - 4, size % 4 == 0));                   \
  }
DEFINE_OCTET_LOAD(k, K_TYPE, HEAD_SIZE)
DEFINE_OCTET_LOAD(v, V_TYPE, VALUE_SIZE)
DEFINE_STAGE(k, TILE_KEYS, HEAD_STEPS * STEP_OCTETS, 1, load_k_octet)
DEFINE_STAGE(v, TILE_KEYS, VALUE_SUBGROUPS * VALUE_STEPS * STEP_OCTETS, 1, load_v_octet)

LeftFragment queries[FRAGMENTS * HEAD_STEPS], weights[FRAGMENTS * KEY_STEPS];
SumFragment scores[FRAGMENTS * KEY_STEPS], values[FRAGMENTS * VALUE_STEPS];
// For each row that the lane has part of. Sums cover the lane's own columns until the end.
float scales[SLOTS], references[SLOTS], sums[SLOTS];

uvec2 lane_cell() { return cell_of(gl_SubgroupInvocationID, LANE_MAP); }
uint slot_of(uint fragment, uint element) { return fragment * LANE_ROWS + cell_of(element, ELEMENT_MAP).x; }
uint column_of(uint step, uint element) { return step * SIDE + cell_of(element, ELEMENT_MAP).y + lane_cell().y; }
uint first_value_step() { return gl_SubgroupID % VALUE_SUBGROUPS * VALUE_STEPS; }

uint tile_row_of(uint slot) {
  uint fragment = gl_SubgroupID / VALUE_SUBGROUPS * FRAGMENTS + slot / LANE_ROWS;
  return fragment * SIDE + lane_cell().x + slot % LANE_ROWS;
}

// Combines the lanes that share a row.
float across_row(float value, bool is_sum) {
  [[unroll]] for (uint column = 1; column < SIDE; column *= 2) {
    uint distance = index_of(0, column, LANE_MAP);
    if (distance == 0) continue;
    float other = subgroupShuffleXor(value, distance);
    value = is_sum ? value + other : max(value, other);
  }
  return value;
}

float query_at(uint fragment, uint step, uint element) {
  uint column = column_of(step, element), start = tensor_row(clamp_row(tile_row_of(slot_of(fragment, element))));
  int count = HEAD_SIZE % SIDE == 0 ? 2 : int(HEAD_SIZE) - int(column & ~1u);
  return load_q_pair(start * HEAD_SIZE + (column & ~1u), count, HEAD_SIZE % 2 == 0)[column % 2];
}

#define FOR_EACH_ELEMENT(steps)                                   \
  [[unroll]] for (uint fragment = 0; fragment < FRAGMENTS; ++fragment) \
  [[unroll]] for (uint step = 0; step < (steps); ++step)          \
  [[unroll]] for (uint element = 0; element < ELEMENTS; ++element)
#define FOR_EACH_SLOT [[unroll]] for (uint slot = 0; slot < SLOTS; ++slot)

void load_queries() {
  float gains[SLOTS];
  FOR_EACH_SLOT gains[slot] = Q_TYPE == TYPE_F32 ? 0 : 1;
  if (Q_TYPE == TYPE_F32) {
    FOR_EACH_ELEMENT(HEAD_STEPS) {
      uint slot = slot_of(fragment, element);
      gains[slot] = max(gains[slot], abs(query_at(fragment, step, element)));
    }
    FOR_EACH_SLOT gains[slot] = gain_for_f16(across_row(gains[slot], false));
  }
  FOR_EACH_ELEMENT(HEAD_STEPS) {
    queries[fragment * HEAD_STEPS + step][element] =
        float16_t(query_at(fragment, step, element) * gains[slot_of(fragment, element)]);
  }
  FOR_EACH_SLOT scales[slot] = p.scale * invert_gain(gains[slot]);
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
  if (first_key >= seen_by_all.x && first_key + TILE_KEYS <= seen_by_all.y) return;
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

void store_rows() {
  float factors[SLOTS];
  FOR_EACH_SLOT {
    vec2 state = vec2(references[slot], across_row(sums[slot], true));
    factors[slot] = finish_row(tile_row_of(slot), state, lane_cell().y == 0 && first_value_step() == 0);
  }
  // The next column is in another element of this lane, or else in the same element of another lane.
  uint next_element = index_of(0, 1, ELEMENT_MAP), next_lane = index_of(0, 1, LANE_MAP);
  FOR_EACH_ELEMENT(VALUE_STEPS) {
    uint sum = fragment * VALUE_STEPS + step, slot = slot_of(fragment, element);
    vec2 pair = vec2(values[sum][element], values[sum][element | next_element]);
    if (next_lane != 0) pair.y = subgroupShuffleXor(pair.x, next_lane);
    uint column = column_of(first_value_step() + step, element);
    if (column % 2 == 0) store_values(tile_row_of(slot), column, pair, factors[slot]);
  }
}

// Keys and values take turns: one is published while the other is multiplied. DEEP_PREFETCH spends the
// registers to keep a whole tile of each in flight, which pays where memory is the limit.
void main() {
  locate_tile();
  FOR_EACH_SLOT references[slot] = LOWEST_REFERENCE;
  FOR_EACH_SLOT sums[slot] = 0;
  [[unroll]] for (uint i = 0; i < FRAGMENTS * VALUE_STEPS; ++i) values[i] = SumFragment(0);

  uint tile = next_tile(split_tiles.x);
  if (tile < split_tiles.y) {
    fetch_k(tile * TILE_KEYS, 0);
    if (DEEP_PREFETCH) fetch_v(tile * TILE_KEYS, 0);
    load_queries();
  }
  while (tile < split_tiles.y) {
    uint following = next_tile(tile + 1);
    uint ahead = (following < split_tiles.y ? following : tile) * TILE_KEYS;

    publish_k(0);
    if (DEEP_PREFETCH) fetch_k(ahead, 0); else fetch_v(tile * TILE_KEYS, 0);
    barrier();
    score_tile(tile * TILE_KEYS);
    raise_references();
    weigh_scores();

    publish_v(0);
    if (DEEP_PREFETCH) fetch_v(ahead, 0); else fetch_k(ahead, 0);
    barrier();
    accumulate_values();
    tile = following;
  }
  store_rows();
}
