#pragma once

#include <stdexcept>
#include <string>

namespace kiln::makeshader {

// A fault in what the user gave: a manifest, a shader or a pack. The message is printed as it stands.
class InputError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;

  // In the form that editors jump to. `where` is "file" or "file:line".
  InputError(const std::string& where, const std::string& problem)
      : std::runtime_error(where + ": error: " + problem) {}
};

}  // namespace kiln::makeshader
