// GGUF's block formats.
#pragma once

#include <array>
#include <cstdint>

#include "dispatchers/weights/layout.h"

namespace kiln {

// The parameters of kSuperGroupInputs inputs of one output, as packed weights hold them.
struct SuperGroup {
  uint16_t scale = 0;  // The bits of two f16s.
  uint16_t minimum = 0;
  // Each group's scale and minimum in turn, or each group's scale plus kSignedMultipleBias.
  std::array<uint8_t, 16> multiples{};
};

inline constexpr int kSignedMultipleBias = 128;

struct GgufType {
  kiln_weight_encoding encoding;
  uint32_t block_size;  // Bytes.
  uint32_t bits;
  uint32_t group;
  kiln_code_mapping mapping;
  // Writes the codes of `count` blocks, one a byte.
  void (*read_codes)(const uint8_t* blocks, uint32_t count, uint8_t* codes);
  // Null where a block is one group. It then starts with its f16 scale, and its f16 minimum if it has one.
  SuperGroup (*read_super_group)(const uint8_t* block);

  uint32_t super_group() const { return read_super_group != nullptr ? kSuperGroupInputs : 0; }
  uint32_t block_inputs() const { return read_super_group != nullptr ? kSuperGroupInputs : group; }
};

// Null if `encoding` is not one of GGUF's.
const GgufType* find_gguf_type(kiln_weight_encoding encoding);

}  // namespace kiln
