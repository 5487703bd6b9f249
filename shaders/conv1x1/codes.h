// Takes a duo of codes out of cell_words, for weights.h. docs/weights.md says where each lies.
//
// Codes become floats without a conversion: left where they are in an f16's mantissa, under the exponent
// that gives their lowest bit the value 1, they read as code_bias + code. The exponent comes from a parameter
// because an instruction that masks and sets bits at once may take only one literal.

// Three-bit codes are a two-bit plane and then a one-bit plane.
const uint LOW_BITS = BITS == 3 ? 2 : BITS;

// The bit of the mantissa where the code starts.
uint code_position(uint duo) {
  if (BITS == 5) return duo / 4 == 2 ? duo % 4 : duo == 14 ? 4 : duo < 4 || duo == 12 ? 0 : 5;
  if (BITS == 6) return duo < 12 ? 0 : 4;
  return duo * LOW_BITS % 8;
}

float code_bias(uint duo) { return float(1024 >> code_position(duo)); }
uint code_exponents(uint duo) { return p.duo_of_1024 - code_position(duo) * 0x4000400u; }

// `count` bits of each half, from bit `from` of a word, moved down to bit `to`.
uint bits_of(uint word, uint from, uint count, uint to) {
  return cell_words[word] >> (from - to) & ((1u << count) - 1) * 0x10001u << to;
}

// 25 instructions a cell. The shift that brings down a word's third code also places its bit of the last duo.
uint five_bit_codes(uint first, uint duo) {
  uint codes = code_exponents(duo);
  if (duo < 12) return codes | bits_of(first + duo % 4, duo / 4 * 5, 5, code_position(duo));
  if (duo < 15) return codes | bits_of(first + 4, duo % 4 * 5, 5, code_position(duo));
  [[unroll]] for (uint bit = 0; bit < 5; ++bit) codes |= bits_of(first + bit, 15, 1, 5 + bit);
  return codes;
}

// 30 instructions a cell. The shift that brings down a word's second code also places its top nibble.
uint six_bit_codes(uint first, uint duo) {
  uint codes = code_exponents(duo), last_word = first + 4 + duo % 2, second = duo / 2 % 2;
  if (duo < 8) return codes | bits_of(first + duo % 4, duo / 4 * 6, 6, 0);
  if (duo < 12) return codes | bits_of(last_word, second * 6, 6, 0);
  return codes | bits_of(first + duo % 4, 12, 4, 6) | bits_of(last_word, 12 + second * 2, 2, 4);
}

uint biased_codes(uint cell, uint duo) {
  if (BITS == 5) return five_bit_codes(cell * BITS, duo);
  if (BITS == 6) return six_bit_codes(cell * BITS, duo);
  uint position = code_position(duo);
  uint word = cell_words[cell * BITS + duo * LOW_BITS / 16] >> (duo * LOW_BITS & 8);
  uint codes = word & ((1u << LOW_BITS % 16) - 1) * 0x10001u << position;
  if (BITS == 3) codes |= (cell_words[cell * BITS + BITS - 1] >> duo & 0x10001u) << (position + 2);
  return codes | code_exponents(duo);
}
