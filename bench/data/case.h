// One call of one op, with its data. docs/cases.md describes the file format.
#pragma once

#include <string>

#include "bench/data/safetensors.h"

namespace kiln::bench {

// Before an output's name, this names the tensor that it is compared with.
inline constexpr const char* kExpectedPrefix = "expected.";
inline constexpr const char* kExpectedOutput = "expected.y";

struct Case {
  std::string op = {};
  Metadata attributes = {};
  Tensors tensors = {};
  // Generators clear this where cancellation or underflow would dominate the whole output's error.
  bool checks_l2 = true;

  // Null if the tensor is absent.
  const Tensor* find(const std::string& tensor) const;
};

// Checks only the container. The op's own rules are checked by make_problem.
Case load_case(const std::string& path);
void save_case(const Case& saved, const std::string& path);

}  // namespace kiln::bench
