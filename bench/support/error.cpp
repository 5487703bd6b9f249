#include "bench/support/error.h"

#include <algorithm>
#include <new>

namespace kiln::bench {

const char* outcome_name(Outcome outcome) {
  constexpr const char* kNames[] = {"passed", "failed", "invalid", "unsupported"};
  return kNames[static_cast<int>(outcome)];
}

Outcome worst(Outcome first, Outcome second) {
  if (first == Outcome::kPassed) return second;
  if (second == Outcome::kPassed) return first;
  return std::min(first, second);
}

Error current_error() {
  try {
    throw;
  } catch (const Error& error) {
    return error;
  } catch (const std::bad_alloc&) {
    return {Outcome::kFailed, "host memory ran out"};
  } catch (const std::exception& error) {
    return {Outcome::kFailed, error.what()};
  }
}

void check(kiln_status status) {
  if (status == KILN_OK) return;
  if (status == KILN_INVALID) throw Error(Outcome::kInvalid, kiln_last_error());
  if (status == KILN_UNSUPPORTED) throw Error(Outcome::kUnsupported, kiln_last_error());
  throw Error(Outcome::kFailed, kiln_last_error());
}

}  // namespace kiln::bench
