// Takes the heads of new tokens from q, whose rows hold queries, keys and then values: normalises and rotates
// the first two kinds, and adds the last two to the caches. Each of a head's HEAD_LANES lanes has an octet.
#include "norm/squares.h"
#include "rope/rotation.h"
#include "cache.h"

DEFINE_LOADS(q, Q_TYPE)
DEFINE_LOADS(q_gamma, QK_GAMMA_TYPE)
DEFINE_LOADS(k_gamma, QK_GAMMA_TYPE)

const uint QUERY = 0, KEY = 1, VALUE = 2;

struct Head {
  uint sequence, token;
  uint kind, index;  // The index counts heads of that kind.
};

struct Octet {
  vec4 low, high;
  uvec4 stored;  // As its cache holds it; a query's as f16.
};

uint size_of(uint kind) { return kind == VALUE ? VALUE_SIZE : HEAD_SIZE; }
uint lane_octet() { return invocation_id() % HEAD_LANES; }
int position_of(Head head) { return int(length_of(head.sequence)) - int(p.queries - head.token) + p.query_shift; }

// The head that head_quad reads.
uint head_kind, head_start;
vec2 head_factors;

vec4 load_head_quad(uint channel, bool aligned) {
  return load_q_quad(head_start + channel, int(size_of(head_kind)) - int(channel), aligned);
}

vec4 head_quad(uint channel, bool aligned) {
  vec4 values = load_head_quad(channel, aligned);
  if (QK_GAMMA_TYPE == TYPE_NONE) return values;
  int count = int(HEAD_SIZE) - int(channel);
  vec4 for_queries = load_q_gamma_quad(channel, count, aligned), for_keys = load_k_gamma_quad(channel, count, aligned);
  return apply_factors(values, head_factors) * (head_kind == QUERY ? for_queries : for_keys);
}

// The value of largest magnitude among each 32 gets the lowest code, which makes its scale a power of two smaller.
// Gives that value for this lane's 32, and then for the other 32 whose scale shares the word.
vec2 extremes_of(Octet octet) {
  vec4 both = vec4(largest_of(max(octet.low, octet.high)), largest_of(-min(octet.low, octet.high)), 0, 0);
  both = max_across(both, 1, 4);
  float extreme = clamp(both.x >= both.y ? both.x : -both.y, -65504, 65504);
  return vec2(extreme, exchange(vec4(extreme), 4).x);
}

// Compilers may skip the rounding of a value that is packed and unpacked again.
float nearest_f16(float value) {
  float gain = min(gain_for_f16(abs(value)) / 16, 16777216.0);
  return roundEven(value * gain) * invert_gain(gain);
}

uvec4 encode(Octet octet, uint type, vec2 extremes) {
  if (!is_quantised(type)) return pack_octet(octet.low, octet.high);
  float scale = nearest_f16(extremes.x / -middle_code(type)), inverse = scale == 0 ? 0 : 1 / scale;
  uint scales = packHalf2x16(vec2(scale, nearest_f16(extremes.y / -middle_code(type))));
  uvec2 codes = uvec2(0);
  [[unroll]] for (uint i = 0; i < 8; ++i) {
    float value = i < 4 ? octet.low[i % 4] : octet.high[i % 4];
    float code = clamp(roundEven(value * inverse) + middle_code(type), 0, 2 * middle_code(type) - 1);
    codes[i * code_bits(type) / 32] |= uint(code) << (i * code_bits(type) % 32);
  }
  return uvec4(codes, lane_octet() / 4 % 2 == 0 ? scales : scales << 16 | scales >> 16, 0);
}

// A reduction.
Octet take_octet(Head head) {
  uint keys_start = p.heads * HEAD_SIZE, values_start = keys_start + p.kv_heads * HEAD_SIZE;
  head_kind = head.kind;
  head_start = (head.sequence * p.queries + head.token) * p.q_stride +
               (head.kind == QUERY ? 0 : head.kind == KEY ? keys_start : values_start) +
               head.index * size_of(head.kind);

  uint channel = lane_octet() * 8;
  Octet octet = Octet(load_head_quad(channel, true), load_head_quad(channel + 4, true), uvec4(0));
  if (QK_GAMMA_TYPE != TYPE_NONE) {
    float largest = largest_of(max(abs(octet.low), abs(octet.high)));
    if (Q_TYPE == TYPE_F32) largest = max_across(vec4(largest), 1, HEAD_LANES).x;
    float gain = gain_for_squares(Q_TYPE, largest, p.qk_root_eps);
    vec4 squares = sum_across(vec4(gained_squares(octet.low, gain) + gained_squares(octet.high, gain)), 1, HEAD_LANES);
    head_factors = rms_factors(gain, squares.x, HEAD_SIZE, p.qk_root_eps);
  }
  vec4 low = rotated_quad(position_of(head), channel), high = rotated_quad(position_of(head), channel + 4);
  if (head.kind != VALUE) octet = Octet(low, high, uvec4(0));
  if (Q_TYPE == TYPE_F16) {
    uvec4 rounded = pack_octet(octet.low, octet.high);
    octet = Octet(decode_quad(rounded, TYPE_F16, 0), decode_quad(rounded, TYPE_F16, 4), rounded);
  }

  vec2 extremes = vec2(0);
  if (is_quantised(K_TYPE) || is_quantised(V_TYPE)) extremes = extremes_of(octet);
  if (head.kind == KEY) octet.stored = encode(octet, K_TYPE, extremes);
  if (head.kind == VALUE) octet.stored = encode(octet, V_TYPE, extremes);
  return octet;
}

bool lane_has_octet(Head head) { return lane_octet() * 8 < size_of(head.kind); }

// Passes over queries.
void append_octet(Head head, Octet octet) {
  int position = position_of(head);
  if (head.kind == QUERY || position < 0) return;
  uvec2 row = uvec2(cache_token(head.sequence, position), head.index);
  if (!is_bound(row.x)) return;
  if (head.kind == KEY) store_k_octet(row, lane_octet(), octet.stored, octet.low, octet.high);
  if (head.kind == VALUE) store_v_octet(row, lane_octet(), octet.stored, octet.low, octet.high);
}
