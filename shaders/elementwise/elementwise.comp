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
  uint row = item / quads, column = item % quads * 4, index = row * p.columns + column;
  if (row >= p.rows) return;

  int count = int(min(p.columns - column, 4));
  vec4 a = load_a_quad(index, count, is_whole_quad(index, count));
  vec4 b = load_b_quad(column, count, is_whole_quad(column, count));
  a = vec4(activate(a.xy, ACTIVATION), activate(a.zw, ACTIVATION));
  store_y_quad(index, count, is_whole_quad(index, count), MULTIPLIES ? a * b : a + b);
}
