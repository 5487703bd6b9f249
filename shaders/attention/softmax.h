// Online softmax. A state is (reference, sum), where each score weighs weight_of(score, reference).

// Scores are kept in base 2, which saves a multiply, except under a mask: its most negative finite values
// would overflow and hide keys that are only unlikely.
const float LOG2_E = 1.4426950409;
float score_unit() { return NATURAL_SCORES ? 1 : LOG2_E; }

const uint MINUS_INFINITY_BITS = 0xff800000u;
float hidden_score() { return uintBitsToFloat(MINUS_INFINITY_BITS); }

// Finite, so that a row with no visible key never subtracts one infinity from another.
const float LOWEST_REFERENCE = -3.402823466e38;

float log2_weight_of(float score, float reference) {
  // Fusing this into the multiply that made a large score would leave the largest weight far from 1.
  precise float difference = score - reference;
  return NATURAL_SCORES ? difference * LOG2_E : difference;
}

float weight_of(float score, float reference) { return exp2(log2_weight_of(score, reference)); }

// Gives the state of two sets of keys together, and in zw the factors for their weighted values.
vec4 merge_states(vec2 first, vec2 second) {
  float reference = max(first.x, second.x);
  vec2 factors = vec2(weight_of(first.x, reference), weight_of(second.x, reference));
  return vec4(reference, first.y * factors.x + second.y * factors.y, factors);
}
