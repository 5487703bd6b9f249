// Reads a tile's queries, keys and values. A kernel with FRESH_TOKENS takes its new tokens from q itself and
// keeps them in shared memory, so that no workgroup reads what another appends.

const bool APPENDS = FRESH_TOKENS != 0;
const uint FRESH_OCTETS = (GROUP + 1) * (HEAD_SIZE / 8) + VALUE_SIZE / 8;
// For each token: the group's queries, then its key, then its value.
shared uvec4 fresh_tokens[FRESH_TOKENS * FRESH_OCTETS + 1];

uint fresh_index(uint token, uint slot, uint octet) { return token * FRESH_OCTETS + slot * (HEAD_SIZE / 8) + octet; }

// A reduction.
void take_fresh_tokens() {
  if (!APPENDS) return;
  const uint SLOTS = GROUP + 2;
  [[unroll]] for (uint first = 0; first < FRESH_TOKENS * SLOTS; first += WORKGROUP_SIZE / HEAD_LANES) {
    uint item = first + invocation_id() / HEAD_LANES, token = item / SLOTS, slot = item % SLOTS;
    Head head = Head(sequence, min(token, p.queries - 1), slot < GROUP ? QUERY : slot - GROUP + KEY,
                     slot < GROUP ? kv_head * GROUP + slot : kv_head);
    Octet octet = take_octet(head);
    if (token >= p.queries || !lane_has_octet(head)) continue;
    fresh_tokens[fresh_index(token, slot, lane_octet())] = octet.stored;
    // This workgroup has the last queries, so it has work whenever there is a key.
    if (split == 0 && workgroup_id().y == 0) append_octet(head, octet);
  }
  barrier();
}

uvec4 fresh_query_octet(uint tile_row, uint octet) {
  uint row = clamp_row(tile_row);
  return octet < HEAD_SIZE / 8 ? fresh_tokens[fresh_index(row / GROUP, row % GROUP, octet)] : uvec4(0);
}

// As a cache's NAME_start.
uint q_start(uvec2 row, uint unit) {
  uint elements = unit / element_bytes(Q_TYPE);
  return row.x * (p.q_stride / elements) + row.y * (HEAD_SIZE / elements);
}

vec4 load_query_quad(uint tile_row, uint column) {
  if (APPENDS) return decode_quad(fresh_query_octet(tile_row, column / 8), TYPE_F16, column);
  uint start = q_start(tensor_row(clamp_row(tile_row)), element_bytes(Q_TYPE));
  return load_q_quad(start + column, int(HEAD_SIZE - column), HEAD_SIZE % 4 == 0);
}

uvec2 cache_row(uint key) { return uvec2(cache_token(sequence, nearest_seen(key)), kv_head); }
bool is_readable(uvec2 row) { return !SCATTERED || is_bound(row.x); }

bool is_fresh(uint key) { return APPENDS && int(nearest_seen(key)) >= query_offset; }

// `kind` is KEY or VALUE.
uvec4 fresh_octet(uint kind, uint key, uint octet) {
  return fresh_tokens[fresh_index(uint(int(nearest_seen(key)) - query_offset), GROUP + kind - KEY, octet)];
}
