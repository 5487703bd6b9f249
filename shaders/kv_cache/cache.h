// The rows of KV caches (include/kiln/kv_cache.h). Eight values travel as a "stored octet": f16 pairs, or else
// codes in xy and the word that holds their scale in z.

uint length_of(uint sequence) {
  return HAS_KV_LEN ? uint(clamp(int(kv_len_u32[sequence]), 0, int(p.keys))) : p.keys;
}

uint cache_row_of(uint sequence, uint key, uint kv_head) {
  if (BLOCK_KEYS == 0) return (sequence * p.keys + key) * p.kv_heads + kv_head;
  uint block_keys = max(BLOCK_KEYS, 1);
  int block = int(block_table_u32[sequence * divide_up(p.keys, block_keys) + key / block_keys]);
  return (uint(clamp(block, 0, int(p.blocks) - 1)) * block_keys + key % block_keys) * p.kv_heads + kv_head;
}

bool is_quantised(uint type) { return type >= TYPE_Q8; }
uint code_bits(uint type) { return type == TYPE_Q8 ? 8 : 4; }
float middle_code(uint type) { return type == TYPE_Q8 ? 128 : 8; }
uint code_words(uint type, uint size) { return size * code_bits(type) / 32; }
uint row_words(uint type, uint size) { return (code_words(type, size) + divide_up(size, 64) + 1) / 2 * 2; }

// The codes of a stored octet from value `first` on, lowest bits first.
uint codes_from(uvec4 stored, uint type, uint first) {
  return (type == TYPE_Q8 && first >= 4 ? stored.y : stored.x) >> (first * code_bits(type) % 32);
}

uint scale_bits(uvec4 stored, uint octet) { return stored.z >> (octet / 4 % 2 * 16); }

// The quad of a row from `column` on, out of the stored octet that holds it.
vec4 decode_quad(uvec4 stored, uint type, uint column) {
  if (!is_quantised(type)) {
    uvec2 words = column % 8 == 0 ? stored.xy : stored.zw;
    return vec4(unpackHalf2x16(words.x), unpackHalf2x16(words.y));
  }
  uvec4 codes = uvec4(codes_from(stored, type, column % 8)) >> (uvec4(0, 1, 2, 3) * code_bits(type));
  return (vec4(codes & (1u << code_bits(type)) - 1) - middle_code(type)) *
         unpackHalf2x16(scale_bits(stored, column / 8)).x;
}

#ifdef KILN_HAS_FLOAT16
// The same for the matrix units. Under this exponent, a code in an f16's mantissa reads as 1024 + code.
uvec4 decode_octet(uvec4 stored, uint type, uint octet) {
  if (!is_quantised(type)) return stored;
  float16_t scale = unpackFloat2x16(scale_bits(stored, octet)).x;
  uint mask = (1u << code_bits(type)) - 1;
  uvec4 words;
  [[unroll]] for (uint i = 0; i < 4; ++i) {
    uint codes = codes_from(stored, type, 2 * i);
    uint biased = codes & mask | codes << (16 - code_bits(type)) & mask << 16 | 0x64006400u;
    precise f16vec2 centred = unpackFloat2x16(biased) - float16_t(1024 + middle_code(type));
    words[i] = packFloat2x16(centred * scale);
  }
  return words;
}
#endif

// Defines the access to cache `name` by stored octets. `size` is a multiple of 8, and the octet exists.
#define DEFINE_CACHE(name, type, size)                                                              \
  DEFINE_LOADS(name, type)                                                                          \
  uvec4 load_stored_##name(uint row, uint octet) {                                                  \
    if (!is_quantised(type)) return name##_u32x4[row * (size / 8) + octet];                         \
    uint first = row * row_words(type, size);                                                       \
    uvec2 codes = type == TYPE_Q8 ? name##_u32x2[first / 2 + octet] : uvec2(name##_u32[first + octet], 0); \
    return uvec4(codes, name##_u32[first + code_words(type, size) + octet / 8], 0);                 \
  }                                                                                                 \
  void store_##name##_octet(uint row, uint octet, uvec4 stored, vec4 low, vec4 high) {              \
    uint first = row * row_words(type, size);                                                       \
    if (type == TYPE_F32) {                                                                         \
      new_##name##_u32x4[row * (size / 4) + octet * 2] = floatBitsToUint(low);                      \
      new_##name##_u32x4[row * (size / 4) + octet * 2 + 1] = floatBitsToUint(high);                 \
    }                                                                                               \
    if (type == TYPE_F16) new_##name##_u32x4[row * (size / 8) + octet] = stored;                    \
    if (type == TYPE_Q8) new_##name##_u32x2[first / 2 + octet] = stored.xy;                         \
    if (type == TYPE_Q4) new_##name##_u32[first + octet] = stored.x;                                \
    if (is_quantised(type) && octet % 8 == 0) new_##name##_u32[first + code_words(type, size) + octet / 8] = stored.z; \
  }
DEFINE_CACHE(k, K_TYPE, HEAD_SIZE)
DEFINE_CACHE(v, V_TYPE, VALUE_SIZE)
