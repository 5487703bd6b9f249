#version 460
// y = activation(a), plus or times b. An invocation takes a quad.
#include "interface.h"

#include "common/activation.h"
#include "common/grid.h"
#include "common/tensor.h"

DEFINE_LOADS(a, A_TYPE)
DEFINE_LOADS(b, B_TYPE)
DEFINE_STORES(y, Y_TYPE)

void main() {
  uint quads = divide_up(p.columns, 4), item = grid_invocation();
  uint row = item / quads, column = item % quads * 4;
  if (row >= p.rows) return;

  int count = int(min(p.columns - column, 4));
  uvec3 index = row * uvec3(p.a_stride, p.b_stride, p.y_stride) + column;
  vec4 a = load_a_quad(index.x, count, is_whole_quad(index.x, count));
  vec4 b = load_b_quad(index.y, count, is_whole_quad(index.y, count));
  a = vec4(activate(a.xy, ACTIVATION), activate(a.zw, ACTIVATION));
  store_y_quad(index.z, count, is_whole_quad(index.z, count), MULTIPLIES ? a * b : a + b);
}
