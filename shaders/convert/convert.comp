#version 460
// Changes a tensor's layout and type. An invocation moves four channels of two pixels, and QUAD_LANES
// neighbours take neighbouring quads, so that both sides touch whole runs of memory.
#include "interface.h"

#include "common/grid.h"
#include "common/tensor.h"

// The values of kiln_layout.
const uint LAYOUT_NC4HW4 = 1, LAYOUT_NCHW = 2;

DEFINE_LOADS(x, X_TYPE)
DEFINE_STORES(y, Y_TYPE)

uint image, pixel, channel;
vec4 quads[2];

int pixels_left() { return int(p.pixels - pixel); }
int channels_left() { return int(p.channels - channel); }
uint plane_index(uint i, uint stride) { return (image * p.channels + channel + i) * stride + pixel; }
uint quad_index(uint i, uint stride, bool nc4hw4) {
  if (nc4hw4) return (image * divide_up(p.channels, 4) + channel / 4) * stride + (pixel + i) * 4;
  return (image * p.pixels + pixel + i) * stride + channel;
}

void load_quads() {
  if (X_LAYOUT == LAYOUT_NCHW) {
    [[unroll]] for (uint i = 0; i < 4; ++i) {
      int count = int(i) < channels_left() ? pixels_left() : 0;
      vec2 pair = load_x_pair(plane_index(i, p.x_stride), count, p.pixels % 2 == 0);
      quads[0][i] = pair.x;
      quads[1][i] = pair.y;
    }
    return;
  }
  bool padded = X_LAYOUT == LAYOUT_NC4HW4;
  [[unroll]] for (uint i = 0; i < 2; ++i) {
    int count = int(i) < pixels_left() ? channels_left() : 0;
    vec4 loaded = load_x_quad(quad_index(i, p.x_stride, padded), count, padded || p.channels % 4 == 0);
    quads[i] = first_of(loaded, count, 0);
  }
}

void store_quads() {
  if (Y_LAYOUT == LAYOUT_NCHW) {
    [[unroll]] for (uint i = 0; i < 4; ++i) {
      store_y_pair(plane_index(i, p.y_stride), int(i) < channels_left() ? pixels_left() : 0, p.pixels % 2 == 0,
                   vec2(quads[0][i], quads[1][i]));
    }
    return;
  }
  bool padded = Y_LAYOUT == LAYOUT_NC4HW4;
  [[unroll]] for (uint i = 0; i < 2; ++i) {
    store_y_quad(quad_index(i, p.y_stride, padded), int(i) < pixels_left() ? channels_left() : 0,
                 padded || p.channels % 4 == 0, quads[i]);
  }
}

void main() {
  uint pairs = divide_up(p.pixels, 2);
  uint item = workgroup_id().x * (WORKGROUP_SIZE / QUAD_LANES) + gl_LocalInvocationIndex / QUAD_LANES;
  image = item / pairs;
  pixel = item % pairs * 2;
  channel = (workgroup_id().y * QUAD_LANES + gl_LocalInvocationIndex % QUAD_LANES) * 4;
  if (image >= p.images || channel >= p.channels) return;
  load_quads();
  store_quads();
}
