#include "dispatchers/rules.h"

#include <cmath>

#include "dispatchers/error.h"

namespace kiln {

uint64_t checked_size(std::string_view tensor, std::initializer_list<uint64_t> factors) {
  // Far enough below 2^64 that sums of sizes need no check.
  constexpr uint64_t kMaxBytes = uint64_t{1} << 56;
  uint64_t size = 1;
  for (const uint64_t factor : factors) {
    require(factor == 0 || size <= kMaxBytes / factor, "{} would be larger than 2^56 bytes", tensor);
    size *= factor;
  }
  return size;
}

void require_dimension(std::string_view name, uint32_t value, uint32_t most) {
  require(value >= 1 && value <= most, "{} must be from 1 to {}, not {}", name, most, value);
}

void require_float_type(std::string_view name, kiln_type type) {
  require(type == KILN_TYPE_F16 || type == KILN_TYPE_F32, "{} must be KILN_TYPE_F16 or KILN_TYPE_F32, not {}",
          name, uint32_t{type});
}

void require_optional_type(std::string_view name, kiln_type type) {
  if (type != KILN_TYPE_NONE) require_float_type(name, type);
}

void require_not_negative(std::string_view name, float value) {
  require(std::isfinite(value) && value >= 0, "{} must be finite and not negative, not {}", name, value);
}

uint32_t checked_pixels(uint32_t rows, uint32_t pixels) {
  require_dimension("x: rows", rows);
  require(pixels == 0 || rows % pixels == 0, "x: pixels ({}) must divide rows ({})", pixels, rows);
  return pixels == 0 ? rows : pixels;
}

}  // namespace kiln
