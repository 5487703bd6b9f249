// Joins the splits of a row's keys, for one quad of its value columns.

struct Joined {
  vec2 state;
  vec4 values;
};

Joined join(Joined first, Joined second) {
  vec4 merged = merge_states(first.state, second.state);
  return Joined(merged.xy, first.values * merged.z + second.values * merged.w);
}

// Every `stride`-th split from `first` to before `end`. Their loads overlap, JOINED_SPLITS at a time.
Joined join_splits(uvec2 row, uint quad, uint first, uint stride, uint end) {
  const Joined NOTHING = Joined(vec2(LOWEST_REFERENCE, 0), vec4(0));
  Joined joined = NOTHING;
  for (; first < end; first += stride * JOINED_SPLITS) {
    uvec2 states[JOINED_SPLITS];
    uvec4 quads[JOINED_SPLITS];
    [[unroll]] for (uint i = 0; i < JOINED_SPLITS; ++i) {
      uint start = first_partial_quad(row, min(first + i * stride, end - 1));
      states[i] = WORDS2(partials, (start + VALUE_QUADS) * 2);
      quads[i] = WORDS4(partials, start + quad);
    }
    [[unroll]] for (uint i = 0; i < JOINED_SPLITS; ++i) {
      Joined loaded = Joined(uintBitsToFloat(states[i]), uintBitsToFloat(quads[i]));
      joined = join(joined, first + i * stride < end ? loaded : NOTHING);
    }
  }
  return joined;
}

void store_joined(uvec2 row, uint quad, Joined joined) {
  store_y_quad(y_start(row) + quad * 4, int(VALUE_SIZE - quad * 4), VALUE_SIZE % 4 == 0,
               joined.values * normaliser(row, joined.state));
}
