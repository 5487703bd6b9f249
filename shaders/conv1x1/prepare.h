// Rewrites x as the matrix kernels read it: normalised f16 rows, padded with zeros to whole chunks. Rows that
// might not fit are scaled into f16's range.
#include "norm/row.h"

void store_prepared(uint row, uint quad, uvec2 words);

// A reduction: `lanes` neighbouring invocations share the row. Gives the factor that undoes its scaling.
float prepare_row(uint row, uint lanes) {
  bool is_scaled = X_TYPE == TYPE_F32 || NORM != NORM_NONE;
  RowMeasure measure = RowMeasure(0, 0, vec2(1), 0);
  if (is_scaled) measure = measure_row(min(row, p.rows - 1), lanes);
  else start_row(min(row, p.rows - 1), lanes);
  if (row >= p.rows) return 1;

  float gain = is_scaled ? gain_for_f16(measure.bound) : 1;
  FOR_EACH_QUAD(row, lanes, store_prepared(row, quad.channel / 4, pack_quad(normalised(measure, quad) * gain));)
  if (INPUT_ALIGNMENT != 16 && invocation_id() % lanes == 0) {
    for (uint quad = divide_up(p.inputs, 4); quad % 4 != 0; ++quad) store_prepared(row, quad, uvec2(0));
  }
  return invert_gain(gain);
}
