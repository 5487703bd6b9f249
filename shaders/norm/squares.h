// A sum of squares that neither overflows nor underflows. A state is the largest magnitude, then the sum of
// squares after that magnitude's gain_for_f16, then two spare maxima.

vec4 squares_of(vec4 values) {
  float largest = largest_of(abs(values));
  vec4 gained = values * gain_for_f16(largest);
  return vec4(largest, dot(gained, gained), 0, 0);
}

// The state's sum after `gain` instead, which is no more than its own.
float squares_at(vec4 state, float gain) {
  precise float ratio = gain * invert_gain(gain_for_f16(state.x));
  return state.y * (ratio * ratio);
}

// Every product is exact, so both sides of an exchange get the same bits.
vec4 merge_squares(vec4 first, vec4 second) {
  vec4 merged = max(first, second);
  float gain = gain_for_f16(merged.x);
  merged.y = squares_at(first, gain) + squares_at(second, gain);
  return merged;
}
DEFINE_REDUCTION(squares_across, merge_squares)

// 1 / sqrt(mean square + eps), as two factors, because their product may be past f32's range.
vec2 rms_factors(vec4 state, uint count, float root_eps) {
  float gain = gain_for_f16(max(state.x, root_eps));
  precise float gained_root = root_eps * gain;
  float mean_square = squares_at(state, gain) / count + gained_root * gained_root;
  return vec2(gain, mean_square == 0 ? 0 : inversesqrt(mean_square));
}

vec4 apply_factors(vec4 values, vec2 factors) {
  precise vec4 in_turn = values * factors.x * factors.y;
  return in_turn;
}
