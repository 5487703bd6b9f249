#version 460
// Finds which cell each element of each lane holds, by loading matrices whose values are their own cells.
// For A, B and C in turn, each lane reports its element count and then its elements, in LANE_WORDS words.
#include "interface.h"

#include "shape.h"

shared uvec4 cells_f16[16 * 2], cells_f32[16 * 4];

#define REPORT(Fragment, cells, stride, which)                                           \
  {                                                                                      \
    Fragment fragment;                                                                   \
    coopMatLoad(fragment, cells, 0, stride, gl_CooperativeMatrixLayoutRowMajor);         \
    uint first = (which * WORKGROUP_SIZE + gl_SubgroupInvocationID) * LANE_WORDS;        \
    report_u32[first] = fragment.length();                                               \
    for (uint i = 0; i < min(fragment.length(), LANE_WORDS - 1); ++i) {                  \
      report_u32[first + 1 + i] = uint(fragment[i]);                                     \
    }                                                                                    \
  }

void main() {
  for (uint i = gl_LocalInvocationIndex; i < 16 * 4; i += WORKGROUP_SIZE) {
    cells_f32[i] = floatBitsToUint(vec4(0, 1, 2, 3) + i * 4);
    if (i >= 16 * 2) continue;
    for (uint j = 0; j < 4; ++j) cells_f16[i][j] = packHalf2x16(vec2(0, 1) + (i * 8 + j * 2));
  }
  barrier();
  REPORT(FragmentA, cells_f16, 2, 0)
  REPORT(FragmentB, cells_f16, 2, 1)
  REPORT(FragmentC, cells_f32, 4, 2)
}
