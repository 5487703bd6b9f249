// Checks and size arithmetic that every op's description needs.
#pragma once

#include <concepts>
#include <cstdint>
#include <initializer_list>
#include <string_view>
#include <type_traits>

#include "kiln/types.h"

namespace kiln {

// Leaves kernels room to round any dimension up to a tile, in signed 32-bit arithmetic.
inline constexpr uint32_t kMaxDimension = 1u << 30;

inline constexpr uint32_t kMaxHeadSize = 512;

template <std::unsigned_integral T>
constexpr T divide_up(T value, std::type_identity_t<T> divisor) {
  return value / divisor + (value % divisor != 0 ? 1 : 0);
}

template <std::unsigned_integral T>
constexpr T round_up(T value, std::type_identity_t<T> multiple) {
  return divide_up(value, multiple) * multiple;
}

constexpr uint32_t element_size(kiln_type type) {
  if (type == KILN_TYPE_NONE) return 0;
  return type == KILN_TYPE_F16 ? 2 : 4;
}

constexpr kiln_type type_or(kiln_type type, kiln_type otherwise) {
  return type == KILN_TYPE_NONE ? otherwise : type;
}

// The product of `factors`. Throws, naming `tensor`, if it is too large for any memory.
uint64_t checked_size(std::string_view tensor, std::initializer_list<uint64_t> factors);

void require_dimension(std::string_view name, uint32_t value, uint32_t most = kMaxDimension);
void require_float_type(std::string_view name, kiln_type type);
void require_optional_type(std::string_view name, kiln_type type);
void require_not_negative(std::string_view name, float value);
// Gives the pixels of one image.
uint32_t checked_pixels(uint32_t rows, uint32_t pixels);

// With NC4HW4's padding.
constexpr uint32_t stored_channels(uint32_t channels, kiln_layout layout) {
  return layout == KILN_LAYOUT_NC4HW4 ? round_up(channels, 4) : channels;
}

}  // namespace kiln
