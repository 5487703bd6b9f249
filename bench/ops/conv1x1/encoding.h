// The forms that a case's weights come in.
#pragma once

#include <cstdint>
#include <optional>

#include "kiln/weights.h"

namespace kiln::bench {

// kPlain is codes and scales, or floats at 16 and 32 bits.
enum class Encoding { kPlain, kQ4_0, kQ4_1, kQ5_0, kQ5_1, kQ8_0, kQ4_K, kQ5_K, kQ6_K, kMatMulNBits };

struct GgufFormat {
  Encoding encoding;
  kiln_weight_encoding api_encoding;
  uint32_t block_inputs;
  uint32_t block_size;  // Bytes.
  uint32_t bits;
  uint32_t group;
  bool has_minimums;
};

// `encoding` is one of GGUF's.
const GgufFormat& gguf_format(Encoding encoding);

// The GGUF encoding that holds symmetric codes of that width with an f16 scale for each 32, if there is one.
std::optional<Encoding> symmetric_gguf_encoding(uint32_t bits);

}  // namespace kiln::bench
