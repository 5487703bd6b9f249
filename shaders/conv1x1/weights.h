// Reads packed weights (docs/weights.md). A cell is two outputs by a chunk of 16 inputs, in BITS words.
// Its 16 duos each hold two neighbouring inputs of one output.
// The includer sets HELD_CELLS, the number of cells that an invocation keeps in registers.

// The values of kiln_code_mapping.
const uint CODES_SYMMETRIC = 0, CODES_OFFSET = 1, CODES_MINIMUM = 2, CODES_ZERO_POINT = 3;

const bool DENSE = BITS >= 16;
// Three-bit codes are a two-bit plane and then a one-bit plane.
const uint LOW_BITS = BITS == 3 ? 2 : BITS;

uint cell_words[HELD_CELLS * BITS];
// One value for each output of the pair, still packed so that nothing waits for the load.
uvec2 cell_scales[HELD_CELLS], cell_terms[HELD_CELLS];

#define LOAD_PARAMETERS(name, index) (SCALE_TYPE != TYPE_F16 ? WORDS2(name, index) : uvec2(WORD(name, index), 0))

// Counts from the first tile that is bound.
uint tile_of(uint pair) { return pair / 8 - (WINDOWED ? p.first_tile : 0); }
// Another dispatch has the weights of a pair that is not.
bool is_bound(uint pair) { return !WINDOWED || tile_of(pair) < p.weight_tiles; }

vec2 unpack_parameters(uvec2 words) {
  return SCALE_TYPE != TYPE_F16 ? uintBitsToFloat(words) : unpackHalf2x16(words.x);
}

// `chunk` must exist. Pairs outside the bound tiles repeat the last tile's.
void fetch_cell(uint cell, uint pair, uint chunk) {
  uint tile = min(tile_of(pair), p.weight_tiles - 1);
  uint block = tile * p.weight_blocks + chunk / 4;
  uint slot = pair % 8 * 4 + chunk % 4;
  uint first = cell * BITS;
  [[unroll]] for (uint piece = 0; piece < BITS / 4; ++piece) {
    uvec4 words = WORDS4(weights, block * (8 * BITS) + piece * 32 + slot);
    [[unroll]] for (uint i = 0; i < 4; ++i) cell_words[first + piece * 4 + i] = words[i];
  }
  if (BITS < 4) {
    uvec2 words = WORDS2(weights, block * (16 * BITS) + slot);
    [[unroll]] for (uint i = 0; i < 2; ++i) cell_words[first + i] = words[i];
  }
  if (BITS == 3) cell_words[first + BITS - 1] = WORD(weights, block * (32 * BITS) + 64 + slot);
  if (DENSE) return;

  uint group = GROUP_CHUNKS == 0 ? 0 : chunk / max(GROUP_CHUNKS, 1);
  uint index = (tile * p.weight_groups + group) * 8 + pair % 8;
  cell_scales[cell] = LOAD_PARAMETERS(scales, index);
  if (MAPPING != CODES_SYMMETRIC) cell_terms[cell] = LOAD_PARAMETERS(terms, index);
}

void copy_cell(uint to, uint from) {
  [[unroll]] for (uint i = 0; i < BITS; ++i) cell_words[to * BITS + i] = cell_words[from * BITS + i];
  if (!DENSE) cell_scales[to] = cell_scales[from];
  if (MAPPING != CODES_SYMMETRIC) cell_terms[to] = cell_terms[from];
}

// The duo with inputs `k` and `k + 1` of the pair's output `side`.
uint duo_of(uint side, uint k) { return k / 8 * 8 + side * 4 + k % 8 / 2; }

// Codes become floats without a conversion: left where they are in an f16's mantissa, under the exponent
// that gives their lowest bit the value 1, they read as code_bias + code. The exponent comes from a parameter
// because an instruction that masks and sets bits at once may take only one literal.
uint code_position(uint duo) { return duo * LOW_BITS % 8; }
float code_bias(uint duo) { return float(1024 >> code_position(duo)); }

uint biased_codes(uint cell, uint duo) {
  uint position = code_position(duo);
  uint word = cell_words[cell * BITS + duo * LOW_BITS / 16] >> (duo * LOW_BITS & 8);
  uint codes = word & ((1u << LOW_BITS % 16) - 1) * 0x10001u << position;
  if (BITS == 3) codes |= (cell_words[cell * BITS + BITS - 1] >> duo & 0x10001u) << (position + 2);
  return codes | p.duo_of_1024 - position * 0x4000400u;
}

// Every mapping is scale * (code - zero) + offset.
const bool HAS_OFFSET = MAPPING == CODES_OFFSET || MAPPING == CODES_MINIMUM;

float code_zero(uint cell, uint side) {
  if (MAPPING == CODES_ZERO_POINT) return unpack_parameters(cell_terms[cell])[side];
  return MAPPING == CODES_MINIMUM ? 0 : float(1u << (BITS - 1));
}

vec2 decode_duo(uint cell, uint side, uint k) {
  uint duo = duo_of(side, k);
  if (DENSE) {
    uint first = cell * BITS + duo * BITS / 16;
    if (BITS == 16) return unpackHalf2x16(cell_words[first]);
    return uintBitsToFloat(uvec2(cell_words[first], cell_words[first + BITS / 32]));
  }
  // Reassociating would scale the bias too, and lose the low bits.
  precise vec2 biased = unpackHalf2x16(biased_codes(cell, duo));
  precise vec2 centred = MAPPING == CODES_ZERO_POINT ? biased - code_bias(duo) - code_zero(cell, side)
                                                     : biased - (code_bias(duo) + code_zero(cell, side));
  float scale = unpack_parameters(cell_scales[cell])[side];
  return HAS_OFFSET ? fma(centred, vec2(scale), vec2(unpack_parameters(cell_terms[cell])[side]))
                    : centred * scale;
}

#ifdef KILN_HAS_FLOAT16
// The powers of two that keep each output's weights within f16's range.
uvec2 load_gains(uint pair) {
  if (BITS == 16) return floatBitsToUint(vec2(1));
  uint index = min(tile_of(pair) * 8 + pair % 8, p.weight_tiles * 8 - 1);
  return LOAD_PARAMETERS(gains, index);
}

// decode_duo times the output's gain, rounded once.
f16vec2 decode_duo_f16(uint cell, uint side, uint k, uvec2 gains) {
  uint duo = duo_of(side, k);
  if (BITS == 16) return unpackFloat2x16(cell_words[cell * BITS + duo * BITS / 16]);
  if (SCALE_TYPE != TYPE_F16) return f16vec2(decode_duo(cell, side, k) * unpack_parameters(gains)[side]);

  // A zero point stored as f16 is a whole number, so this is exact.
  precise f16vec2 centred =
      unpackFloat2x16(biased_codes(cell, duo)) - float16_t(code_bias(duo) + code_zero(cell, side));
  precise f16vec2 scales = unpackFloat2x16(cell_scales[cell].x) * unpackFloat2x16(gains.x);
  if (!HAS_OFFSET) return centred * scales[side];
  f16vec2 offsets = unpackFloat2x16(cell_terms[cell].x) * unpackFloat2x16(gains.x);
  precise f16vec2 fused = fma(centred, f16vec2(scales[side]), f16vec2(offsets[side]));
  return fused;
}
#endif
