#version 460
// RMSNorm and LayerNorm. LANES invocations share a row.
#include "interface.h"

#include "common/grid.h"
#include "common/reduce.h"
#include "common/tensor.h"
#include "row.h"

DEFINE_STORES(y, Y_TYPE)

void main() {
  uint row = item_of(LANES);
  RowMeasure measure = measure_row(min(row, p.rows - 1), LANES);
  if (row >= p.rows) return;
  FOR_EACH_QUAD(row, LANES, store_y_quad(row * p.y_stride + quad.channel, channels_from(quad.channel),
                                         INPUT_ALIGNMENT >= 4, normalised(measure, quad));)
}
