#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <optional>
#include <string>

#include "makeshader/files.h"
#include "makeshader/pack/format.h"

namespace kiln::makeshader {

// The hash of each file that a compilation looked for, by its path from the shaders root. Files that were
// not there count too, since creating one changes what an #include finds.
using Inputs = std::map<std::string, uint64_t>;

// Reads shader sources, noting each as an input.
class Sources {
 public:
  explicit Sources(std::filesystem::path root) : root_(std::move(root)) {}

  std::optional<std::string> read(const std::filesystem::path& relative) {
    constexpr uint64_t kMissing = 0;
    std::optional<std::string> text = read_text(root_ / relative);
    inputs_.emplace(relative.generic_string(), text ? pack::hash(*text) : kMissing);
    return text;
  }

  // The path to show in messages.
  std::string shown(const std::filesystem::path& relative) const {
    return (root_ / relative).lexically_normal().generic_string();
  }

  const Inputs& inputs() const { return inputs_; }

 private:
  std::filesystem::path root_;
  Inputs inputs_;
};

}  // namespace kiln::makeshader
