// Rewrites x as the matrix kernels read it: normalised f16 rows, padded with zeros to whole chunks. Rows that
// might not fit are scaled into f16's range.
#include "norm/row.h"

void store_prepared(uint row, uint octet, uvec4 words);

// A reduction: `lanes` neighbouring invocations share the row. Gives the factor that undoes its scaling.
float prepare_row(uint row, uint lanes) {
  bool is_scaled = X_TYPE == TYPE_F32 || NORM != NORM_NONE;
  RowMeasure measure = RowMeasure(0, 0, vec2(1), 0);
  if (is_scaled) measure = measure_row(min(row, p.rows - 1), lanes);
  float gain = is_scaled ? gain_for_f16(measure.bound) : 1;

  uint octets = row < p.rows ? divide_up(p.inputs, 16) * 2 : 0;
  for (uint octet = invocation_id() % lanes; octet < octets; octet += lanes) {
    store_prepared(row, octet, pack_octet(load_normalised(measure, row, octet * 8) * gain,
                                          load_normalised(measure, row, octet * 8 + 4) * gain));
  }
  return invert_gain(gain);
}
