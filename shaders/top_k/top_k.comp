#version 460
// Keeps the best RUN items of a workgroup's slice of a row, in order. A bitonic network sorts each run of the
// slice; then pairs of runs keep their better half until one is left. Where RUN is 1, each of the SLOTS first
// takes the best of SLOT_ITEMS.
#include "interface.h"

#include "common/grid.h"
#include "common/tensor.h"

DEFINE_LOADS(x, X_TYPE)

// An item is (rank, column).
const uvec2 NO_ITEM = uvec2(0, ~0u);
shared uvec2 items[SLOTS];

// Ranks are ordered as the values are. Integer steps keep subnormals apart on every device.
uint rank_of(uint index) {
  bool is_f32 = X_TYPE == TYPE_F32;
  uint element = ELEMENT(x, X_TYPE, index);
  uint bits = is_f32 ? x_u32[element] : x_u32[element / 2] >> (element % 2 * 16) << 16;
  uint magnitude = bits & 0x7fffffffu;
  if (magnitude > (is_f32 ? 0x7f800000u : 0x7c000000u)) return 1;
  return bits == magnitude ? 0x80000000u + magnitude : 0x80000000u - magnitude;
}

uvec2 load_item(uint row, uint i) {
  uint last = min(i, p.count - 1);
  uvec2 item = IS_FIRST ? uvec2(rank_of(row * p.x_stride + last), last) : WORDS2(candidates, row * p.count + last);
  return i == last ? item : NO_ITEM;
}

bool beats(uvec2 first, uvec2 second) { return first.x > second.x || (first.x == second.x && first.y < second.y); }

void put_in_order(uint early, uint late) {
  uvec2 first = items[early], second = items[late];
  if (!beats(second, first)) return;
  items[early] = second;
  items[late] = first;
}

uint runs_apart(uint gap) { return SLOTS >> findMSB(gap); }

// One step on the runs that start `gap` apart: each slot meets the one whose index differs by `flip`, the
// highest bit of which is `distance`.
void compare_within_runs(uint gap, uint distance, uint flip) {
  barrier();
  for (uint i = gl_LocalInvocationIndex; i < runs_apart(gap) * RUN / 2; i += WORKGROUP_SIZE) {
    uint place = i + (i & ~(distance - 1)), early = place / RUN * gap + place % RUN;
    put_in_order(early, early ^ flip);
  }
}

void select_best_run() {
  for (uint size = 2; size <= RUN; size *= 2) {
    compare_within_runs(RUN, size / 2, size - 1);
    for (uint distance = size / 4; distance > 0; distance /= 2) compare_within_runs(RUN, distance, distance);
  }
  for (uint gap = 2 * RUN; gap <= SLOTS; gap *= 2) {
    barrier();
    for (uint i = gl_LocalInvocationIndex; i < runs_apart(gap) * RUN; i += WORKGROUP_SIZE) {
      uint early = i / RUN * gap + i % RUN;
      put_in_order(early, (early + gap / 2) ^ (RUN - 1));
    }
    for (uint distance = RUN / 2; distance > 0; distance /= 2) compare_within_runs(gap, distance, distance);
  }
  barrier();
}

void main() {
  uint slice = workgroup_id().x, row = workgroup_id().y;
  [[unroll]] for (uint first = 0; first < SLOTS; first += WORKGROUP_SIZE) {
    uvec2 best = NO_ITEM;
    [[unroll]] for (uint i = 0; i < SLOT_ITEMS; ++i) {
      uvec2 item = load_item(row, (slice * SLOT_ITEMS + i) * SLOTS + first + gl_LocalInvocationIndex);
      if (beats(item, best)) best = item;
    }
    items[first + gl_LocalInvocationIndex] = best;
  }
  select_best_run();

  uint first = (row * divide_up(p.count, SLOTS * SLOT_ITEMS) + slice) * p.k;
  for (uint i = gl_LocalInvocationIndex; i < p.k; i += WORKGROUP_SIZE) {
    if (!IS_LAST) WORDS2(winners, first + i) = items[i];
    if (IS_LAST) WORD(indices, row * p.indices_stride + i) = items[i].y;
    if (HAS_VALUES) WORD(values, row * p.values_stride + i) = floatBitsToUint(load_x(row * p.x_stride + items[i].y));
  }
}
