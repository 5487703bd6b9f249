// Row-major tensors in host memory.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "kiln/weights.h"

namespace kiln::bench {

enum class ElementType { kF16, kF32, kBF16, kU8, kI32 };

// As safetensors spells it: "F16", "U8" and so on.
const char* type_name(ElementType type);
std::optional<ElementType> find_type(std::string_view name);
size_t type_size(ElementType type);
// `type` is not KILN_TYPE_NONE.
ElementType element_type(kiln_type type);
// KILN_TYPE_NONE for all but F16 and F32.
kiln_type api_type(ElementType type);

using Shape = std::vector<size_t>;

// Such as "[2, 3]".
std::string shape_text(const Shape& shape);
// Refuses a shape whose size would overflow.
size_t element_count(const Shape& shape);

double decode_f16(uint16_t bits);
uint16_t encode_f16(double value);

// Copies share their elements, which lets many cases use one large weight matrix.
class Tensor {
 public:
  Tensor() : Tensor(ElementType::kU8, {0}) {}
  // Filled with zeros.
  Tensor(ElementType type, Shape shape);

  ElementType type() const { return type_; }
  const Shape& shape() const { return shape_; }
  size_t size() const { return bytes_->size() / type_size(type_); }
  std::span<uint8_t> bytes() { return *bytes_; }
  std::span<const uint8_t> bytes() const { return *bytes_; }
  bool shares_elements_with(const Tensor& other) const { return bytes_ == other.bytes_; }

  double at(size_t index) const;
  // Fills `values` from the elements that start at `first`.
  void read(size_t first, std::span<double> values) const;
  // Rounds to the nearest value of the tensor's type.
  void set(size_t index, double value);
  Tensor converted(ElementType type) const;
  bool is_finite() const;

 private:
  ElementType type_;
  Shape shape_;
  std::shared_ptr<std::vector<uint8_t>> bytes_;
};

// Absent for an empty tensor.
kiln_array array_of(const Tensor& tensor);

// The norm of the difference over that of `expected`, which has as many elements.
double relative_l2(const Tensor& actual, const Tensor& expected);

}  // namespace kiln::bench
