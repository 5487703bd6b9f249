// Copies a tile of f16 octets into shared memory in two halves, so that work can hide the loads' latency:
// fetch_NAME reads into registers through `load(row, octet)`, and publish_NAME writes them to NAME_tile through
// `finish(loaded, row, octet)`, which does whatever must wait for them.
// A spare octet a row (NAME_STRIDE) keeps neighbouring rows in different banks.
#define DEFINE_STAGE(name, rows, octets, copies, load, finish)                                          \
  const uint name##_STRIDE = (octets) + 1;                                                              \
  const uint name##_SPAN = WORKGROUP_SIZE >= (rows) * 32 ? 32 : WORKGROUP_SIZE >= (rows) * 16 ? 16 : 8; \
  const uint name##_PASS_ROWS = WORKGROUP_SIZE / name##_SPAN;                                           \
  const uint name##_ACROSS = ((octets) + name##_SPAN - 1) / name##_SPAN;                                \
  const uint name##_LOADS = ((rows) + name##_PASS_ROWS - 1) / name##_PASS_ROWS * name##_ACROSS;         \
  shared uvec4 name##_tile[(copies) * (rows) * name##_STRIDE];                                          \
  uvec4 name##_fetched[name##_LOADS];                                                                   \
                                                                                                        \
  uvec2 name##_place(uint i) {                                                                          \
    return uvec2(gl_LocalInvocationIndex / name##_SPAN + i / name##_ACROSS * name##_PASS_ROWS,          \
                 gl_LocalInvocationIndex % name##_SPAN + i % name##_ACROSS * name##_SPAN);              \
  }                                                                                                     \
  bool name##_holds(uvec2 place) {                                                                      \
    return ((rows) % name##_PASS_ROWS == 0 || place.x < (rows)) &&                                      \
           ((octets) % name##_SPAN == 0 || place.y < (octets));                                         \
  }                                                                                                     \
  void fetch_##name(uint first_row, uint first_octet) {                                                 \
    [[unroll]] for (uint i = 0; i < name##_LOADS; ++i) {                                                \
      uvec2 place = name##_place(i);                                                                    \
      if (name##_holds(place)) name##_fetched[i] = load(first_row + place.x, first_octet + place.y);    \
    }                                                                                                   \
  }                                                                                                     \
  void publish_##name(uint copy, uint first_row) {                                                      \
    [[unroll]] for (uint i = 0; i < name##_LOADS; ++i) {                                                \
      uvec2 place = name##_place(i);                                                                    \
      if (name##_holds(place)) {                                                                        \
        name##_tile[(copy * (rows) + place.x) * name##_STRIDE + place.y] =                              \
            finish(name##_fetched[i], first_row + place.x, place.y);                                    \
      }                                                                                                 \
    }                                                                                                   \
  }
