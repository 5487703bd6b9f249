// Reductions across a workgroup: all that differs between the subgroup and nosubgroup paths.
// Every invocation of the workgroup must make each call.
#include "unroll.h"

// A kernel that may have nothing to reduce can size this itself.
#ifndef EXCHANGE_SLOTS
#define EXCHANGE_SLOTS WORKGROUP_SIZE
#endif
shared vec4 exchanged[EXCHANGE_SLOTS];

#ifdef KILN_HAS_SUBGROUP_SHUFFLE
// Some drivers run narrower subgroups than they report; shuffles would then read idle lanes.
bool subgroups_are_full() { return gl_NumSubgroups * gl_SubgroupSize == WORKGROUP_SIZE; }

uint invocation_id() {
  return subgroups_are_full() ? gl_SubgroupID * gl_SubgroupSize + gl_SubgroupInvocationID
                              : gl_LocalInvocationIndex;
}
uint shuffle_lanes() { return subgroups_are_full() ? gl_SubgroupSize : 1; }
vec4 shuffle(vec4 value, uint distance) { return subgroupShuffleXor(value, distance); }
#else
uint invocation_id() { return gl_LocalInvocationIndex; }
uint shuffle_lanes() { return 1; }
vec4 shuffle(vec4 value, uint distance) { return value; }
#endif

// Along the grid's x, where `lanes` neighbouring invocations share an item.
uint item_of(uint lanes) { return workgroup_id().x * (WORKGROUP_SIZE / lanes) + invocation_id() / lanes; }

vec4 value_of_invocation(vec4 value, uint invocation) {
  barrier();
  exchanged[invocation_id()] = value;
  barrier();
  return exchanged[invocation];
}

// The value of invocation (invocation_id() ^ distance), for a power of two.
vec4 exchange(vec4 value, uint distance) {
  if (distance < shuffle_lanes()) return shuffle(value, distance);
  return value_of_invocation(value, invocation_id() ^ distance);
}

// Defines name(value, stride, span), which combines the invocations that are a multiple of `stride` apart
// within each aligned run of `span`. Once each subgroup has its result, they all take a copy of each other's
// and shuffle again, which saves a trip through shared memory for every further step.
#define DEFINE_REDUCTION(name, combine)                                                                 \
  vec4 name(vec4 value, uint stride, uint span) {                                                       \
    uint lanes = shuffle_lanes();                                                                       \
    bool gathers = stride == 1 && span > lanes && span <= lanes * lanes;                                \
    FOR_EACH_DISTANCE(stride, gathers ? lanes : span, value = combine(value, exchange(value, distance));) \
    if (!gathers) return value;                                                                         \
    value = value_of_invocation(value, invocation_id() / span * span + invocation_id() * lanes % span); \
    FOR_EACH_DISTANCE(1, span / lanes, value = combine(value, shuffle(value, distance));)               \
    return value;                                                                                       \
  }

vec4 add(vec4 first, vec4 second) { return first + second; }
DEFINE_REDUCTION(sum_across, add)
DEFINE_REDUCTION(max_across, max)
