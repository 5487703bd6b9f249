// Reads x in any type and layout.
#include "layout.h"

DEFINE_LOADS(x, X_TYPE)

// Four channels from a multiple of four. Those past the last are zero, whatever NC4HW4's padding holds.
vec4 load_input(uint row, uint channel) {
  int count = INPUT_ALIGNMENT == 16 ? 4 : int(p.inputs) - int(channel);
  uint index = element_index(row, channel, p.x_stride, p.x_pixels, X_NC4HW4);
  vec4 values = load_x_quad(index, count, X_NC4HW4 || INPUT_ALIGNMENT >= 4);
  return X_NC4HW4 && INPUT_ALIGNMENT < 4 ? first_of(values, count, 0) : values;
}
