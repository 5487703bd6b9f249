// Rotates one head, a quad of channels at a time.

DEFINE_LOADS(cos, TABLE_TYPE)
DEFINE_LOADS(sin, TABLE_TYPE)

// The includer's head, from `channel` on. `aligned` promises a multiple of four; without it, only x is used.
vec4 head_quad(uint channel, bool aligned);

vec4 rotated_quad(int position, uint channel) {
  vec4 own = head_quad(channel, true);
  if (ROTATED_PAIRS == 0) return own;

  uint pairs = max(ROTATED_PAIRS, 1), first = uint(clamp(position, 0, int(p.table_rows) - 1)) * p.table_stride;
  uvec4 channels = (channel + uvec4(0, 1, 2, 3)) % (2 * pairs);
  uvec4 columns = first + (INTERLEAVED ? channels / 2 : channels % pairs);
  uvec4 others = (channels + pairs) % (2 * pairs);
  vec4 partners, cosines, sines;
  if (!INTERLEAVED && pairs % 4 == 0) {
    partners = head_quad(others.x, true);
    cosines = load_cos_quad(columns.x, 4, true);
    sines = load_sin_quad(columns.x, 4, true);
  } else {
    [[unroll]] for (uint i = 0; i < 4; ++i) {
      partners[i] = INTERLEAVED ? own[i ^ 1] : head_quad(others[i], false).x;
      cosines[i] = load_cos(columns[INTERLEAVED ? i & 2 : i]);
      sines[i] = load_sin(columns[INTERLEAVED ? i & 2 : i]);
    }
  }
  bvec4 is_second = INTERLEAVED ? bvec4(false, true, false, true) : greaterThanEqual(channels, uvec4(pairs));
  vec4 rotated = own * cosines + mix(-partners, partners, is_second) * sines;
  return mix(own, rotated, lessThan(channel + uvec4(0, 1, 2, 3), uvec4(2 * pairs)));
}
