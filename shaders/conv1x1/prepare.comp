#version 460
// Prepares x once, for every workgroup of a matrix kernel. LANES invocations share a row.
#include "interface.h"

#include "common/grid.h"
#include "common/reduce.h"
#include "common/tensor.h"
#include "prepare.h"

void store_prepared(uint row, uint quad, uvec2 words) {
  WORDS2(prepared, row * divide_up(p.inputs, 16) * 4 + quad) = words;
}

void main() {
  uint row = item_of(LANES);
  float scale = prepare_row(row, LANES);
  if (invocation_id() % LANES == 0 && row < p.rows) WORD(row_scales, row) = floatBitsToUint(scale);
}
