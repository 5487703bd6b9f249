#pragma once

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <cstdlib>
#include <filesystem>
#include <fstream>

#include "bench/data/tensor.h"
#include "bench/support/error.h"

namespace kiln::bench {

using enum ElementType;
using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;

inline Tensor tensor_of(ElementType type, const Shape& shape, const std::vector<double>& values) {
  Tensor tensor(type, shape);
  for (size_t i = 0; i < values.size(); ++i) tensor.set(i, values[i]);
  return tensor;
}

inline std::vector<double> values_of(const Tensor& tensor) {
  std::vector<double> values(tensor.size());
  tensor.read(0, values);
  return values;
}

// The message with which `action` refuses its input.
template <class Action>
std::string refusal_of(Action action) {
  try {
    action();
  } catch (const Error& error) {
    EXPECT_EQ(error.outcome(), Outcome::kInvalid);
    return error.what();
  }
  return "nothing was refused";
}

class TemporaryFolder {
 public:
  TemporaryFolder() {
    if (mkdtemp(path_.data()) == nullptr) throw std::runtime_error("cannot create " + path_);
  }
  TemporaryFolder(const TemporaryFolder&) = delete;
  TemporaryFolder& operator=(const TemporaryFolder&) = delete;
  ~TemporaryFolder() {
    std::error_code ignored;
    std::filesystem::remove_all(path_, ignored);
  }

  std::string path(const std::string& name) const { return path_ + "/" + name; }
  std::string write(const std::string& name, const std::string& contents) const {
    std::ofstream(path(name), std::ios::binary) << contents;
    return path(name);
  }

 private:
  std::string path_ = testing::TempDir() + "kiln-XXXXXX";
};

}  // namespace kiln::bench
