// What a workgroup attends to. It takes TILE_ROWS rows of one KV head, where a row is (query, head of the
// group), so that the group's heads share each key. It walks its split of the keys that any of those rows can
// see, TILE_KEYS at a time. The includer sets both sizes.
#include "result.h"

DEFINE_LOADS(mask, MASK_TYPE)

uint sequence, kv_head, split, first_row, last_row;
uint key_count, working_splits;
int query_offset;
// Ranges are (begin, end).
uvec2 seen_by_any, seen_by_all, split_tiles;

// Rows past the end repeat the last, and are not stored.
uint clamp_row(uint tile_row) { return min(first_row + tile_row, last_row); }
uint head_of(uint row) { return kv_head * GROUP + row % GROUP; }
uvec2 tensor_row(uint row) { return uvec2(sequence * p.queries + row / GROUP, head_of(row)); }

// A window of a contiguous cache is a range of one sequence's keys. That of a paged one has keys here and there.
const bool SCATTERED = WINDOWED && BLOCK_KEYS != 0;

// Stale cells are never read: a zero weight would not cancel their NaN.
uint nearest_seen(uint key) { return clamp(key, seen_by_any.x, seen_by_any.y - 1); }
bool is_elsewhere(uint key) { return SCATTERED && !is_bound(cache_token(sequence, nearest_seen(key))); }

uvec2 visible_keys(uint row) {
  uint query = row / GROUP + (HAS_Q_OFFSET ? p.query_shift : 0);
  uint through = query_offset >= 0 ? uint(query_offset) + query + 1 : uint(max(query_offset + int(query) + 1, 0));
  uint end = p.causal != 0 ? min(through, key_count) : key_count;
  uvec2 keys = uvec2(min(through - min(through, p.window), end), end);
  return WINDOWED && !SCATTERED ? clamp(keys, p.first_token, p.first_token + p.bound_tokens) : keys;
}

void locate_tile() {
  sequence = workgroup_id().z;
  kv_head = workgroup_id().x % p.kv_heads;
  split = workgroup_id().x / p.kv_heads;
  // Late queries see the most keys, so they start first.
  uint rows = p.queries * GROUP;
  first_row = (divide_up(rows, TILE_ROWS) - 1 - workgroup_id().y) * TILE_ROWS;
  last_row = min(first_row + TILE_ROWS, rows) - 1;

  key_count = length_of(sequence);
  query_offset = HAS_Q_OFFSET ? int(WORD(q_offset, sequence)) : int(key_count) - int(p.queries) + p.query_shift;
  uvec2 first = visible_keys(first_row), last = visible_keys(last_row);
  seen_by_any = uvec2(first.x, last.y);
  seen_by_all = uvec2(last.x, first.y);

  uint begin = first.x / TILE_KEYS;
  uint end = first.x < last.y ? divide_up(last.y, TILE_KEYS) : begin;
  uint share = divide_up(end - begin, p.own_splits);
  split_tiles = min(begin + uvec2(split, split + 1) * share, end);
  working_splits = share == 0 ? 1 : divide_up(end - begin, share);
}

uint mask_row_start(uint row) {
  return sequence * p.mask_sequence_stride + head_of(row) * p.mask_head_stride + row / GROUP * p.mask_stride;
}

// Bit i is set if the mask shows any row a key of tile 32 * scanned_run + i.
shared uint shown_tiles;
uint scanned_run = ~0u, scanned_tiles;

void scan_mask(uint run) {
  barrier();
  if (gl_LocalInvocationIndex == 0) shown_tiles = 0;
  barrier();
  uvec2 keys = min(clamp(uvec2(run, run + 1) * 32, split_tiles.x, split_tiles.y) * TILE_KEYS, seen_by_any.y);
  uint row_step = p.mask_head_stride == 0 ? GROUP : 1;
  uint shown = 0;
  for (uint key = keys.x + gl_LocalInvocationIndex; key < keys.y; key += WORKGROUP_SIZE) {
    uint bit = 1u << (key / TILE_KEYS % 32);
    for (uint row = first_row / row_step * row_step; row <= last_row && (shown & bit) == 0; row += 4 * row_step) {
      [[unroll]] for (uint i = 0; i < 4; ++i) {
        float mask = load_mask(mask_row_start(min(row + i * row_step, last_row)) + key);
        if (floatBitsToUint(mask) != MINUS_INFINITY_BITS) shown |= bit;
      }
    }
  }
  if (shown != 0) atomicOr(shown_tiles, shown);
  barrier();
  scanned_run = run;
  scanned_tiles = shown_tiles;
}

// The first tile from `tile` on that the mask does not hide whole; split_tiles.y or more if there is none.
uint next_tile(uint tile) {
  if (MASK_TYPE == TYPE_NONE) return tile;
  for (; tile < split_tiles.y; tile = (tile / 32 + 1) * 32) {
    if (tile / 32 != scanned_run) scan_mask(tile / 32);
    uint ahead = scanned_tiles >> (tile % 32);
    if (ahead != 0) return tile + findLSB(ahead);
  }
  return tile;
}

// The built-in may have only f16's precision, which a large softcap would magnify.
float exact_tanh(float x) {
  float square = x * x, decay = exp(-2 * abs(x));
  if (square < 0.01) return x * (1 + square * (-1.0 / 3 + square * (2.0 / 15)));
  return sign(x) * (1 - decay) / (1 + decay);
}

// `scale` is p.scale, times whatever undoes a gain on q.
float score_of(float product, float scale, uint row, uint key) {
  precise float score = HAS_SOFTCAP ? exact_tanh(product * scale / p.softcap) * (p.softcap * score_unit())
                                    : product * (scale * score_unit());
  if (MASK_TYPE == TYPE_NONE) return score;
  float mask = load_mask(mask_row_start(row) + min(key, p.keys - 1));
  return floatBitsToUint(mask) == MINUS_INFINITY_BITS ? mask : score + mask;
}

float hide_outside(uvec2 keys, uint key, float score) {
  if (is_elsewhere(key)) score = hidden_score();
  return key >= keys.x && key < keys.y ? score : hidden_score();
}
