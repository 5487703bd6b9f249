#version 460
// Each round is CHAINS independent f32 multiply-adds an invocation.
#include "interface.h"

void main() {
  float chains[CHAINS];
  [[unroll]] for (uint i = 0; i < CHAINS; ++i) chains[i] = gl_LocalInvocationIndex + i;
  for (uint round = 0; round < p.rounds; ++round) {
    [[unroll]] for (uint i = 0; i < CHAINS; ++i) chains[i] = fma(chains[i], p.factor, p.factor);
  }
  float total = 0;
  [[unroll]] for (uint i = 0; i < CHAINS; ++i) total += chains[i];
  if (total < 0) sink_u32[0] = 1;
}
