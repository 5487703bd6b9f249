// Online softmax. A state is (reference, sum), where each score weighs weight_of(score, reference).

// The includer turns a difference of scores into base 2.
float in_base_2(float difference);

const float LOG2_E = 1.4426950409;

const uint MINUS_INFINITY_BITS = 0xff800000u;
float hidden_score() { return uintBitsToFloat(MINUS_INFINITY_BITS); }

// Finite, so that a row with no visible key never subtracts one infinity from another.
const float LOWEST_REFERENCE = -3.402823466e38;

float log2_weight_of(float score, float reference) {
  // Fusing this into the multiply that made a large score would leave the largest weight far from 1.
  precise float difference = score - reference;
  return in_base_2(difference);
}

float weight_of(float score, float reference) { return exp2(log2_weight_of(score, reference)); }

// Gives the state of two sets of keys together, and in zw the factors for their weighted values.
vec4 merge_states(vec2 first, vec2 second) {
  float reference = max(first.x, second.x);
  vec2 factors = vec2(weight_of(first.x, reference), weight_of(second.x, reference));
  return vec4(reference, first.y * factors.x + second.y * factors.y, factors);
}
