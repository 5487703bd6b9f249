// Each op's C functions and the rules that its header states, for the tests that hold for every op.
#pragma once

#include <functional>
#include <ostream>
#include <string>
#include <utility>
#include <vector>

#include "kiln/kiln.h"

namespace kiln::test {

struct OpEntry {
  std::string name;
  // An op and its KEY=VALUE arguments, with every optional view, and one type wherever it may run in place.
  std::string shape;
  // An output, and an input that may be the same bytes.
  std::vector<std::pair<std::string, std::string>> in_place;

  // The op's plan function, only to tell whether two entries share it.
  void (*function)() = nullptr;
  // These pass a description or views of all zeros, or else NULL.
  std::function<kiln_status(kiln_context*, bool has_desc, kiln_plan**)> plan_blank;
  std::function<kiln_status(kiln_program*, const kiln_plan*, bool has_views)> record_blank;
};

inline void PrintTo(const OpEntry& entry, std::ostream* stream) { *stream << entry.name; }

std::vector<OpEntry> op_entries();

}  // namespace kiln::test
