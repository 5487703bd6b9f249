#version 460
// Attention without matrix units, on ROW_QUADS quads of rows. For each tile an invocation first scores one
// key against every row, then adds up one quad of value columns over its share of the tile's keys.
#include "interface.h"

const uint TILE_ROWS = ROW_QUADS * 4;
const uint TILE_KEYS = WORKGROUP_SIZE;

#include "common/grid.h"
#include "common/reduce.h"
#include "common/tensor.h"
#include "kv_cache/new_tokens.h"
#include "tile.h"
#include "operands.h"
#include "finish.h"

#define DEFINE_QUAD_READ(name, kind, type, size)                                            \
  vec4 read_##name(uint key, uvec2 row, uint column) {                                      \
    if (column >= size || !is_readable(row)) return vec4(0);                                \
    if (is_fresh(key)) return decode_quad(fresh_octet(kind, key, column / 8), type, column); \
    if (is_quantised(type)) return decode_quad(load_stored_##name(row, column / 8), type, column); \
    return load_##name##_quad(name##_start(row, element_bytes(type)) + column, int(size - column), size % 4 == 0); \
  }
DEFINE_QUAD_READ(k, KEY, K_TYPE, HEAD_SIZE)
DEFINE_QUAD_READ(v, VALUE, V_TYPE, VALUE_SIZE)

const uint HEAD_QUADS = (HEAD_SIZE + 3) / 4;

shared vec4 queries[HEAD_QUADS * TILE_ROWS];
shared vec4 weights[TILE_KEYS * ROW_QUADS];

// Sums cover the invocation's own keys until the end.
vec4 references[ROW_QUADS], sums[ROW_QUADS];
vec4 values[TILE_ROWS];

void load_queries() {
  for (uint i = invocation_id(); i < HEAD_QUADS * TILE_ROWS; i += WORKGROUP_SIZE) {
    queries[i] = load_query_quad(i % TILE_ROWS, i / TILE_ROWS * 4);
  }
}

void weigh_key(uint key) {
  float products[TILE_ROWS];
  [[unroll]] for (uint r = 0; r < TILE_ROWS; ++r) products[r] = 0;
  uvec2 key_row = cache_row(key);
  for (uint quad = 0; quad < HEAD_QUADS; ++quad) {
    vec4 k = read_k(key, key_row, quad * 4);
    [[unroll]] for (uint r = 0; r < TILE_ROWS; ++r) products[r] += dot(queries[quad * TILE_ROWS + r], k);
  }

  [[unroll]] for (uint quad = 0; quad < ROW_QUADS; ++quad) {
    vec4 scores, key_weights;
    [[unroll]] for (uint i = 0; i < 4; ++i) {
      uint row = clamp_row(quad * 4 + i);
      scores[i] = hide_outside(visible_keys(row), key, score_of(products[quad * 4 + i], p.scale, row, key));
    }
    vec4 raised = max(references[quad], max_across(scores, 1, WORKGROUP_SIZE));
    [[unroll]] for (uint i = 0; i < 4; ++i) {
      float factor = weight_of(references[quad][i], raised[i]);
      key_weights[i] = weight_of(scores[i], raised[i]);
      sums[quad][i] = sums[quad][i] * factor + key_weights[i];
      values[quad * 4 + i] *= factor;
    }
    references[quad] = raised;
    weights[invocation_id() * ROW_QUADS + quad] = key_weights;
  }
}

uint value_column() { return invocation_id() % VALUE_LANES * 4; }

void accumulate_values(uint first_key) {
  uint keys = min(TILE_KEYS, seen_by_any.y - first_key);
  for (uint key = invocation_id() / VALUE_LANES; key < keys; key += WORKGROUP_SIZE / VALUE_LANES) {
    vec4 v = read_v(first_key + key, cache_row(first_key + key), value_column());
    [[unroll]] for (uint r = 0; r < TILE_ROWS; ++r) values[r] += weights[key * ROW_QUADS + r / 4][r % 4] * v;
  }
}

void store_rows() {
  [[unroll]] for (uint quad = 0; quad < ROW_QUADS; ++quad) sums[quad] = sum_across(sums[quad], 1, WORKGROUP_SIZE);
  [[unroll]] for (uint r = 0; r < TILE_ROWS; ++r) {
    vec4 total = sum_across(values[r], VALUE_LANES, WORKGROUP_SIZE);
    if (invocation_id() >= VALUE_LANES) continue;
    float factor = finish_row(r, vec2(references[r / 4][r % 4], sums[r / 4][r % 4]), invocation_id() == 0);
    store_values(r, value_column(), total.xy, factor);
    store_values(r, value_column() + 2, total.zw, factor);
  }
}

void main() {
  locate_tile();
  take_fresh_tokens();
  load_queries();
  [[unroll]] for (uint quad = 0; quad < ROW_QUADS; ++quad) {
    references[quad] = vec4(LOWEST_REFERENCE);
    sums[quad] = vec4(0);
  }
  [[unroll]] for (uint r = 0; r < TILE_ROWS; ++r) values[r] = vec4(0);

  for (uint tile = next_tile(split_tiles.x); tile < split_tiles.y; tile = next_tile(tile + 1)) {
    barrier();
    weigh_key(tile * TILE_KEYS + invocation_id());
    barrier();
    accumulate_values(tile * TILE_KEYS);
  }
  store_rows();
}
