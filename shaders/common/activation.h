// The values of kiln_activation.
const uint ACTIVATION_RELU = 1, ACTIVATION_RELU6 = 2, ACTIVATION_SILU = 3, ACTIVATION_GELU = 4;

// Only ever takes exp of a negative number, so no step overflows.
vec2 sigmoid(vec2 x) {
  vec2 decay = exp(-abs(x));
  return mix(vec2(1), decay, lessThan(x, vec2(0))) / (1 + decay);
}

vec2 activate(vec2 x, uint activation) {
  if (activation == ACTIVATION_RELU) return max(x, 0);
  if (activation == ACTIVATION_RELU6) return clamp(x, 0, 6);
  if (activation == ACTIVATION_SILU) return x * sigmoid(x);
  if (activation == ACTIVATION_GELU) {
    // (1 + tanh(u)) / 2 is sigmoid(2u). It has long saturated where the clamp keeps the cube finite.
    vec2 bounded = clamp(x, -100, 100);
    return x * sigmoid(1.5957691216 * (bounded + 0.044715 * bounded * bounded * bounded));
  }
  return x;
}
