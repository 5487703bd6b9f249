// How work can end, and the one exception that this program throws.
#pragma once

#include <fmt/core.h>

#include <stdexcept>
#include <string>
#include <utility>

#include "kiln/types.h"

namespace kiln::bench {

// The values are the program's exit statuses.
enum class Outcome { kPassed = 0, kFailed = 1, kInvalid = 2, kUnsupported = 3 };

const char* outcome_name(Outcome outcome);

// The outcome that a batch holding both should report: failed, then invalid, then unsupported.
Outcome worst(Outcome first, Outcome second);

class Error : public std::runtime_error {
 public:
  Error(Outcome outcome, const std::string& message) : std::runtime_error(message), outcome_(outcome) {}
  Outcome outcome() const { return outcome_; }

 private:
  Outcome outcome_;
};

// The exception being handled, as an Error. Call it only inside a catch block.
Error current_error();

// Throws kiln_last_error() with the outcome that matches `status`, unless that is KILN_OK.
void check(kiln_status status);

template <class... Args>
[[noreturn]] void refuse(fmt::format_string<Args...> message, Args&&... args) {
  throw Error(Outcome::kInvalid, fmt::format(message, std::forward<Args>(args)...));
}

// States a rule for the user's input.
template <class... Args>
void require(bool holds, fmt::format_string<Args...> message, Args&&... args) {
  if (!holds) refuse(message, std::forward<Args>(args)...);
}

// Runs `action`, and puts `subject` before the message of any Error.
template <class Action>
auto concerning(const std::string& subject, Action action) {
  try {
    return action();
  } catch (const Error& error) {
    throw Error(error.outcome(), fmt::format("{}: {}", subject, error.what()));
  }
}

}  // namespace kiln::bench
