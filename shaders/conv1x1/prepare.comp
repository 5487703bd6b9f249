#version 460
// Rewrites x as the matrix kernels read it: f16 rows, padded with zeros to whole chunks. f32 rows are scaled
// into f16's range, and the factor that undoes it is kept. LANES invocations share a row.
#include "interface.h"

#include "common/grid.h"
#include "common/reduce.h"
#include "common/tensor.h"
#include "layout.h"
#include "input.h"

void main() {
  uint lane = invocation_id() % LANES;
  uint row = workgroup_id().x * (WORKGROUP_SIZE / LANES) + invocation_id() / LANES;
  uint octets = row < p.rows ? divide_up(p.inputs, 16) * 2 : 0;

  float gain = 1;
  if (X_TYPE == TYPE_F32) {
    vec4 largest = vec4(0);
    for (uint quad = lane; quad < octets * 2; quad += LANES) largest = max(largest, abs(load_input(row, quad * 4)));
    largest = max_across(largest, 1, LANES);
    gain = gain_for_f16(max(max(largest.x, largest.y), max(largest.z, largest.w)));
    if (lane == 0 && row < p.rows) row_scales_u32[row] = floatBitsToUint(invert_gain(gain));
  }
  for (uint octet = lane; octet < octets; octet += LANES) {
    prepared_u32x4[row * octets + octet] =
        pack_octet(load_input(row, octet * 8) * gain, load_input(row, octet * 8 + 4) * gain);
  }
}
