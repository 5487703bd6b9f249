// Floats of either type, held as their bits.
#pragma once

#include <bit>
#include <cmath>
#include <cstdint>

#include "kiln/types.h"

namespace kiln {

// The exponent biases of f32 and f16 differ by this, in f16's exponent field.
inline constexpr uint32_t kExponentGap = (127 - 15) << 10;

inline float float_from_bits(uint32_t bits, kiln_type type) {
  if (type == KILN_TYPE_F32) return std::bit_cast<float>(bits);
  const uint32_t magnitude = bits & 0x7fff;
  float value = std::bit_cast<float>((magnitude + kExponentGap) << 13);
  if (magnitude < 0x400) value = static_cast<float>(magnitude) * 0x1p-24f;
  if (magnitude >= 0x7c00) value = magnitude == 0x7c00 ? INFINITY : NAN;
  return std::bit_cast<float>(std::bit_cast<uint32_t>(value) | (bits & 0x8000) << 16);
}

// For zero and the positive normal numbers that `type` holds exactly.
inline uint32_t bits_from_float(float value, kiln_type type) {
  const auto bits = std::bit_cast<uint32_t>(value);
  return type == KILN_TYPE_F32 || bits == 0 ? bits : (bits >> 13) - kExponentGap;
}

}  // namespace kiln
