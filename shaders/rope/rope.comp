#version 460
// Rotary position embedding. LANES invocations share a head, a quad each.
#include "interface.h"

#include "common/grid.h"
#include "common/tensor.h"
#include "rotation.h"

DEFINE_LOADS(x, X_TYPE)
DEFINE_STORES(y, Y_TYPE)

// y may be x, so every head is read whole before any of it is written.
shared vec4 quads[WORKGROUP_SIZE];

vec4 head_quad(uint channel, bool aligned) {
  vec4 quad = quads[gl_LocalInvocationIndex / LANES * LANES + channel / 4];
  return aligned ? quad : vec4(quad[channel % 4]);
}

void main() {
  uint head = workgroup_id().x * (WORKGROUP_SIZE / LANES) + gl_LocalInvocationIndex / LANES;
  uint token = head / p.heads, channel = gl_LocalInvocationIndex % LANES * 4;
  uint column = head % p.heads * HEAD_SIZE + channel;
  int count = token < p.tokens ? int(HEAD_SIZE) - int(channel) : 0;
  quads[gl_LocalInvocationIndex] = load_x_quad(token * p.x_stride + column, count, HEAD_SIZE % 4 == 0);
  int position = int(WORD(positions, min(token, p.tokens - 1)));
  barrier();
  store_y_quad(token * p.y_stride + column, count, HEAD_SIZE % 4 == 0, rotated_quad(position, channel));
}
