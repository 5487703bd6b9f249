#pragma once

#include <stdexcept>

namespace kiln::pack {

// A pack is damaged, or does not hold what was asked of it.
class Error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

}  // namespace kiln::pack
