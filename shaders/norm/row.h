// Measures a row of x, and then reads it normalised. With no NORM, it is read as it is.
#include "common/input.h"
#include "squares.h"

// The values of kiln_norm_kind.
const uint NORM_NONE = 0, NORM_RMS = 1, NORM_LAYER = 2;

DEFINE_LOADS(gamma, GAMMA_TYPE)
DEFINE_LOADS(beta, BETA_TYPE)

// LayerNorm works on halves, whose differences are finite. It subtracts the first before it sums, so that a
// large mean costs no precision.
struct RowMeasure {
  float pivot, mean;
  vec2 factors;
  float bound;  // On the magnitudes that load_normalised gives.
};

int channels_from(uint channel) { return INPUT_ALIGNMENT == 16 ? 4 : int(p.inputs) - int(channel); }

vec4 load_centred(RowMeasure measure, uint row, uint channel) {
  vec4 values = load_input(row, channel);
  if (NORM != NORM_LAYER) return values;
  precise vec4 centred = values * 0.5 - measure.pivot - measure.mean;
  return first_of(centred, channels_from(channel), 0);
}

vec4 load_gammas(uint channel) {
  return GAMMA_TYPE == TYPE_NONE ? vec4(1) : load_gamma_quad(channel, channels_from(channel), INPUT_ALIGNMENT >= 4);
}

vec4 load_betas(uint channel) {
  return BETA_TYPE == TYPE_NONE ? vec4(0) : load_beta_quad(channel, channels_from(channel), INPUT_ALIGNMENT >= 4);
}

// Visits a lane's quads of a row, LANE_QUADS at a time so that their loads overlap. Where `exists` is false,
// `channel` repeats the last quad's.
#define FOR_EACH_QUAD(lane, lanes, body)                                           \
  for (uint first = (lane) * 4; first < p.inputs; first += (lanes) * LANE_QUADS * 4) { \
    [[unroll]] for (uint i = 0; i < LANE_QUADS; ++i) {                             \
      uint wanted = first + i * (lanes) * 4, channel = min(wanted, (p.inputs - 1) / 4 * 4); \
      bool exists = wanted == channel;                                             \
      body                                                                         \
    }                                                                              \
  }

// A reduction: `lanes` neighbouring invocations share the row.
RowMeasure measure_row(uint row, uint lanes) {
  uint lane = invocation_id() % lanes;
  RowMeasure measure = RowMeasure(0, 0, vec2(1), 0);
  if (NORM == NORM_LAYER) {
    measure.pivot = load_input(row, 0).x * 0.5;
    vec4 means = vec4(0);
    FOR_EACH_QUAD(lane, lanes, means += load_centred(measure, row, channel) * (float(exists) / p.inputs);)
    measure.mean = dot(sum_across(means, 1, lanes), vec4(1));
  }

  vec4 state = vec4(0);
  FOR_EACH_QUAD(lane, lanes, {
    vec4 quad = squares_of(load_centred(measure, row, channel));
    state = merge_squares(state, vec4(quad.x, exists ? quad.y : 0, largest_of(abs(load_gammas(channel))),
                                      largest_of(abs(load_betas(channel)))));
  })
  state = squares_across(state, 1, lanes);

  if (NORM != NORM_NONE) measure.factors = rms_factors(state, p.inputs, p.root_eps * (NORM == NORM_LAYER ? 0.5 : 1));
  measure.bound = apply_factors(state, measure.factors).x * state.z + state.w;
  return measure;
}

vec4 load_normalised(RowMeasure measure, uint row, uint channel) {
  vec4 values = load_centred(measure, row, channel);
  if (NORM == NORM_NONE) return values;
  values = apply_factors(values, measure.factors) * load_gammas(channel);
  return BETA_TYPE == TYPE_NONE ? values : values + load_betas(channel);
}
