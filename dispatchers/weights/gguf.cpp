#include "dispatchers/weights/gguf.h"

#include <algorithm>

#include "dispatchers/weights/unaligned.h"

namespace kiln {
namespace {

constexpr uint64_t kEachByte = 0x0101010101010101;

// The same field of eight bytes.
uint64_t fields(const uint8_t* bytes, size_t first_bit, uint32_t bits) {
  return load<uint64_t>(bytes) >> first_bit & kEachByte * ((1u << bits) - 1);
}

// Bit i of `bits` as byte i.
uint64_t spread(uint8_t bits) {
  return ((bits * kEachByte & 0x8040201008040201) + kEachByte * 0x7f) >> 7 & kEachByte;
}

// Each block gives the codes of inputs k to k + 7 as an octet. Its fields are GGUF's, in order.

template <size_t kFloats>
struct Q4Block {
  static constexpr size_t kInputs = 32;
  uint64_t octet(size_t k) const { return fields(&nibbles[k % 16], k / 16 * 4, 4); }

  uint8_t floats[2 * kFloats], nibbles[16];
};

template <size_t kFloats>
struct Q5Block {
  static constexpr size_t kInputs = 32;
  uint64_t octet(size_t k) const {
    return fields(&nibbles[k % 16], k / 16 * 4, 4) | spread(tops[k / 8]) << 4;
  }

  uint8_t floats[2 * kFloats], tops[4], nibbles[16];
};

struct Q8Block {
  static constexpr size_t kInputs = 32;
  uint64_t octet(size_t k) const { return load<uint64_t>(&signed_codes[k]) ^ kEachByte * 0x80; }

  uint8_t scale[2], signed_codes[32];
};

struct Q4KBlock {
  static constexpr size_t kInputs = kSuperGroupInputs;
  uint64_t octet(size_t k) const { return fields(&nibbles[k / 64 * 32 + k % 32], k / 32 % 2 * 4, 4); }

  uint8_t parameters[16], nibbles[128];
};

struct Q5KBlock {
  static constexpr size_t kInputs = kSuperGroupInputs;
  uint64_t octet(size_t k) const {
    return fields(&nibbles[k / 64 * 32 + k % 32], k / 32 % 2 * 4, 4) | fields(&tops[k % 32], k / 32, 1) << 4;
  }

  uint8_t parameters[16], tops[32], nibbles[128];
};

struct Q6KBlock {
  static constexpr size_t kInputs = kSuperGroupInputs;
  uint64_t octet(size_t k) const {
    return fields(&nibbles[k / 128 * 64 + k % 64], k / 64 % 2 * 4, 4) |
           fields(&tops[k / 128 * 32 + k % 32], k / 32 % 4 * 2, 2) << 4;
  }

  uint8_t nibbles[128], tops[64], signed_multiples[16], scale[2];
};

template <class Block>
void read_codes(const uint8_t* blocks, uint32_t count, uint8_t* codes) {
  for (size_t i = 0; i < count; ++i) {
    const auto block = load<Block>(blocks + i * sizeof(Block));
#pragma GCC unroll 32
    for (size_t k = 0; k < Block::kInputs; k += 8) store(codes + i * Block::kInputs + k, block.octet(k));
  }
}

// Two f16s, then sixteen 6-bit multiples in twelve bytes. Those of groups 4 to 7 keep their low nibbles in
// the last four bytes, and their top bits above the multiples of groups 0 to 3.
SuperGroup read_scales_and_minimums(const uint8_t* block) {
  // GGUF subtracts its minimums.
  SuperGroup result = {load<uint16_t>(block), static_cast<uint16_t>(load<uint16_t>(block + 2) ^ 0x8000)};
  for (size_t group = 0; group < 4; ++group) {
    for (size_t kind = 0; kind < 2; ++kind) {
      const uint32_t shared = block[4 + 4 * kind + group];
      const uint32_t nibble = uint32_t{block[12 + group]} >> 4 * kind & 15;
      result.multiples[2 * group + kind] = shared & 63;
      result.multiples[2 * (group + 4) + kind] = static_cast<uint8_t>(nibble | shared >> 6 << 4);
    }
  }
  return result;
}

SuperGroup read_signed_scales(const uint8_t* block) {
  SuperGroup result = {load<uint16_t>(block + offsetof(Q6KBlock, scale)), 0,
                       load<std::array<uint8_t, 16>>(block + offsetof(Q6KBlock, signed_multiples))};
  for (uint8_t& multiple : result.multiples) multiple ^= kSignedMultipleBias;
  return result;
}

template <class Block>
constexpr GgufType type_of(kiln_weight_encoding encoding, uint32_t bits, uint32_t group,
                           kiln_code_mapping mapping,
                           SuperGroup (*read_super_group)(const uint8_t*) = nullptr) {
  return {encoding, sizeof(Block), bits, group, mapping, read_codes<Block>, read_super_group};
}

constexpr std::array kTypes = {
    type_of<Q4Block<1>>(KILN_WEIGHTS_GGUF_Q4_0, 4, 32, KILN_CODES_SYMMETRIC),
    type_of<Q4Block<2>>(KILN_WEIGHTS_GGUF_Q4_1, 4, 32, KILN_CODES_MINIMUM),
    type_of<Q5Block<1>>(KILN_WEIGHTS_GGUF_Q5_0, 5, 32, KILN_CODES_SYMMETRIC),
    type_of<Q5Block<2>>(KILN_WEIGHTS_GGUF_Q5_1, 5, 32, KILN_CODES_MINIMUM),
    type_of<Q8Block>(KILN_WEIGHTS_GGUF_Q8_0, 8, 32, KILN_CODES_SYMMETRIC),
    type_of<Q4KBlock>(KILN_WEIGHTS_GGUF_Q4_K, 4, 32, KILN_CODES_MINIMUM, read_scales_and_minimums),
    type_of<Q5KBlock>(KILN_WEIGHTS_GGUF_Q5_K, 5, 32, KILN_CODES_MINIMUM, read_scales_and_minimums),
    type_of<Q6KBlock>(KILN_WEIGHTS_GGUF_Q6_K, 6, 16, KILN_CODES_SYMMETRIC, read_signed_scales)};

}  // namespace

const GgufType* find_gguf_type(kiln_weight_encoding encoding) {
  const auto found = std::ranges::find(kTypes, encoding, &GgufType::encoding);
  return found != kTypes.end() ? &*found : nullptr;
}

}  // namespace kiln
