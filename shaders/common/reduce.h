// Reductions across a workgroup: all that differs between the subgroup and nosubgroup paths.
// Every invocation of the workgroup must make each call.

shared vec4 exchanged[WORKGROUP_SIZE];

#ifdef KILN_HAS_SUBGROUP_SHUFFLE
// Some drivers run narrower subgroups than they report; shuffles would then read idle lanes.
bool subgroups_are_full() { return gl_NumSubgroups * gl_SubgroupSize == WORKGROUP_SIZE; }

uint invocation_id() {
  return subgroups_are_full() ? gl_SubgroupID * gl_SubgroupSize + gl_SubgroupInvocationID
                              : gl_LocalInvocationIndex;
}
#else
uint invocation_id() { return gl_LocalInvocationIndex; }
#endif

// The value of invocation (invocation_id() ^ distance), for a power of two.
vec4 exchange(vec4 value, uint distance) {
#ifdef KILN_HAS_SUBGROUP_SHUFFLE
  if (subgroups_are_full() && distance < gl_SubgroupSize) return subgroupShuffleXor(value, distance);
#endif
  barrier();
  exchanged[invocation_id()] = value;
  barrier();
  return exchanged[invocation_id() ^ distance];
}

// Both combine the invocations that are a multiple of `stride` apart within each aligned run of `span`.
vec4 sum_across(vec4 value, uint stride, uint span) {
  [[unroll]] for (uint distance = stride; distance < span; distance *= 2) value += exchange(value, distance);
  return value;
}

vec4 max_across(vec4 value, uint stride, uint span) {
  [[unroll]] for (uint distance = stride; distance < span; distance *= 2) value = max(value, exchange(value, distance));
  return value;
}
