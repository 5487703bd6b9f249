#version 460
// Decodes rows of packed weights. An invocation takes one chunk of one token's row.
#include "interface.h"

const uint HELD_CELLS = 1;

#include "common/grid.h"
#include "common/tensor.h"
#include "conv1x1/weights.h"

DEFINE_STORES(y, Y_TYPE)

vec4 decode_quad(uint side, uint k) { return vec4(decode_duo(0, side, k), decode_duo(0, side, k + 2)); }

void main() {
  uint token = grid_invocation() / p.chunks, chunk = grid_invocation() % p.chunks;
  if (token >= p.tokens) return;
  uint id = uint(clamp(int(WORD(ids, token)), 0, int(p.vocabulary) - 1));
  if (!is_bound(id / 2)) return;
  fetch_cell(0, id / 2, chunk);

  [[unroll]] for (uint k = 0; k < 16; k += 4) {
    uint index = token * p.y_stride + chunk * 16 + k;
    int count = int(p.width) - int(chunk * 16 + k);
    // Constant sides keep the cell in registers.
    vec4 values = id % 2 == 0 ? decode_quad(0, k) : decode_quad(1, k);
    store_y_quad(index, count, is_whole_quad(index, count), values * p.scale);
  }
}
