// Failures inside the library. The C API turns each into a status and a message.
#pragma once

#include <fmt/core.h>

#include <stdexcept>
#include <string>
#include <utility>

#include "kiln/types.h"

namespace kiln {

class Error : public std::runtime_error {
 public:
  Error(kiln_status status, const std::string& message) : std::runtime_error(message), status_(status) {}
  kiln_status status() const { return status_; }

 private:
  kiln_status status_;
};

// For a rule that holds on every device.
template <class... Args>
void require(bool holds, fmt::format_string<const Args&...> message, const Args&... args) {
  if (!holds) throw Error(KILN_INVALID, fmt::format(message, args...));
}

// For a limit of this device or build.
template <class... Args>
void require_support(bool holds, fmt::format_string<const Args&...> message, const Args&... args) {
  if (!holds) throw Error(KILN_UNSUPPORTED, fmt::format(message, args...));
}

}  // namespace kiln
