#version 460
// Each round is CHAINS independent matrix multiply-adds a subgroup.
#include "interface.h"

#include "shape.h"

void main() {
  FragmentA a = FragmentA(p.factor);
  FragmentB b = FragmentB(p.factor);
  FragmentC chains[CHAINS];
  [[unroll]] for (uint i = 0; i < CHAINS; ++i) chains[i] = FragmentC(float(i));
  for (uint round = 0; round < p.rounds; ++round) {
    [[unroll]] for (uint i = 0; i < CHAINS; ++i) chains[i] = coopMatMulAdd(a, b, chains[i]);
  }
  FragmentC total = FragmentC(0);
  [[unroll]] for (uint i = 0; i < CHAINS; ++i) total = total + chains[i];
  for (uint i = 0; i < total.length(); ++i) {
    if (total[i] < 0) sink_u32[0] = 1;
  }
}
