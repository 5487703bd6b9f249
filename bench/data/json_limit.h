#pragma once

#include <algorithm>
#include <string_view>

#include "bench/support/error.h"

namespace kiln::bench {

// A parsed value can take a hundred times the bytes of its text, so a limit on those does not bound memory.
// Each value but the first follows a bracket or a comma. Those within strings count too.
inline void require_few_json_values(std::string_view text) {
  constexpr ptrdiff_t kMost = 1 << 19;
  const auto count =
      std::ranges::count_if(text, [](char each) { return each == '[' || each == '{' || each == ','; });
  require(count <= kMost, "the JSON has {} commas and opening brackets, and the limit is {}", count, kMost);
}

}  // namespace kiln::bench
