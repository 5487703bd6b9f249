// Small matrices of GGUF blocks.
#pragma once

#include <array>

#include "bench/ops/conv1x1/encoding.h"
#include "bench/support/random.h"
#include "tests/library/weights/matrix.h"

namespace kiln::test {

inline constexpr std::array kSuperGroupEncodings = {bench::Encoding::kQ4_K, bench::Encoding::kQ5_K,
                                                    bench::Encoding::kQ6_K};

// Random bytes, with f16s from 2^-9 to 2^-5 of either sign. Stored fixtures depend on the data.
struct Blocks {
  Blocks(bench::Encoding encoding, uint32_t n, uint32_t k);

  // Block `index`'s scale is its f16 number 0, and its minimum number 1.
  void set_f16(size_t index, size_t number, uint16_t bits);
  // Gives every f16 a random sign and mantissa, and an exponent field from `lowest` to `highest`.
  void draw_f16s(uint32_t lowest, uint32_t highest, bench::Random random);
  // Refers to this object.
  kiln_weight_source source() const;
  // outputs x inputs, by the golden, rounded to f32.
  std::vector<float> weights() const;

  bench::GgufFormat format;
  uint32_t outputs;
  uint32_t inputs;
  bench::Tensor bytes;
};

}  // namespace kiln::test
