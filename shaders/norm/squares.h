// Root mean squares that neither overflow nor underflow: values are squared after a power-of-two gain.

// For values of type `type`, the largest of which has this magnitude.
float gain_for_squares(uint type, float largest, float root_eps) {
  return gain_for_f16(max(type == TYPE_F16 ? 1 : largest, root_eps));
}

float gained_squares(vec4 values, float gain) {
  precise vec4 gained = values * gain;
  return dot(gained, gained);
}

// 1 / sqrt(mean square + eps), as two factors, because their product may be past f32's range.
vec2 rms_factors(float gain, float squares, uint count, float root_eps) {
  precise float gained_root = root_eps * gain;
  float mean_square = squares / count + gained_root * gained_root;
  return vec2(gain, mean_square == 0 ? 0 : inversesqrt(mean_square));
}

vec4 apply_factors(vec4 values, vec2 factors) {
  precise vec4 in_turn = values * factors.x * factors.y;
  return in_turn;
}
