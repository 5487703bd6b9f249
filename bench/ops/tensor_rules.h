// Checks a case's tensors against an op's signature, learning the op's sizes on the way.
#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "bench/data/case.h"

namespace kiln::bench {

class TensorRules {
 public:
  // An axis is the name of a size, such as "K". The first tensor to use a name gives it its value, and later
  // ones must agree. "B|1" also accepts 1.
  using Axes = std::vector<std::string>;
  using Types = std::vector<ElementType>;
  static inline const Types kFloats = {ElementType::kF16, ElementType::kF32};
  static inline const Types kIntegers = {ElementType::kI32};

  explicit TensorRules(const Case& checked) : case_(checked) {}

  const Tensor& required(const std::string& name, const Axes& axes, const Types& types = kFloats);
  // Null if the tensor is absent.
  const Tensor* optional(const std::string& name, const Axes& axes, const Types& types = kFloats);
  // What the case may hold as the right value of the output `name`.
  void expected(const std::string& name, const Axes& axes, const Types& types = kFloats) {
    optional(kExpectedPrefix + name, axes, types);
  }
  // Refuses any tensor that no rule has named.
  void refuse_others() const;

  bool knows(const std::string& axis) const { return sizes_.contains(axis); }
  uint32_t size(const std::string& axis) const;
  void define(const std::string& axis, size_t value) { sizes_[axis] = value; }

 private:
  const Case& case_;
  std::map<std::string, size_t> sizes_;
  std::set<std::string> named_;
};

// KILN_TYPE_NONE for an absent tensor.
inline kiln_type api_type(const Tensor* tensor) {
  return tensor != nullptr ? api_type(tensor->type()) : KILN_TYPE_NONE;
}

}  // namespace kiln::bench
