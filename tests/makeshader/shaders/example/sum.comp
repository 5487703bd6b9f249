#version 460
#include "interface.h"
#include "common/weights.h"

shared float partial_sums[WORKGROUP_SIZE];

void main() {
  float sum = weight(gl_LocalInvocationID.x);
#if KILN_HAS_SUBGROUP_ARITHMETIC
  sum = subgroupAdd(sum);
#else
  partial_sums[gl_LocalInvocationID.x] = sum;
  barrier();
  sum = 0.0;
  [[unroll]] for (uint i = 0; i < WORKGROUP_SIZE; ++i) sum += partial_sums[i];
#endif
  sums_u32[p.first_group_x + gl_WorkGroupID.x] = floatBitsToUint(ldexp(sum, SHIFT) * GAIN + p.bias);
}
