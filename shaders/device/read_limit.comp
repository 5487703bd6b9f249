#version 460
// Reads LOADS quads an invocation. With none, it is the empty dispatch.
#include "interface.h"

#include "common/grid.h"

void main() {
  uint first = workgroup_id().x * WORKGROUP_SIZE * LOADS + gl_LocalInvocationIndex;
  uvec4 mixed = uvec4(0);
  [[unroll]] for (uint i = 0; i < LOADS; ++i) mixed ^= source_u32x4[first + i * WORKGROUP_SIZE];
  // Almost never true, but the compiler cannot know, so the loads stay.
  if (mixed == uvec4(1, 2, 3, 4)) sink_u32[0] = first;
}
