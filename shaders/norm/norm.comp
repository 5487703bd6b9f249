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
  for (uint channel = invocation_id() % LANES * 4; channel < p.inputs; channel += LANES * 4) {
    store_y_quad(row * p.inputs + channel, channels_from(channel), INPUT_ALIGNMENT >= 4,
                 load_normalised(measure, row, channel));
  }
}
