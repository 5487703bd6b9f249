// Runs a case with its tensors scattered through one poisoned buffer, on a device held to small limits.
#pragma once

#include <map>
#include <string>

#include "bench/check/plan_summary.h"
#include "kiln/kiln.hpp"

namespace kiln::test {

// Its bindings need offsets that are multiples of 256, the most that Vulkan allows.
ContextHandle open_coarse_context(const kiln_caps& caps = {}, uint64_t work_budget = 0);

// Choices for matrix kernels that a software device compiles quickly.
inline const std::string kSmallProduct =
    " choose.blocks=1 choose.fragments=1 choose.steps=1 choose.subgroups=2";
inline const std::string kSmallTile = " choose.key_steps=1 choose.value_subgroups=1 choose.row_subgroups=1";

enum class Placing : uint8_t {
  kDense,    // At multiples of 16, with no placements.
  kStrided,  // Offsets and strides are multiples of 16.
  kLoose,    // Offsets and strides are odd multiples of the element size.
};

struct PlacedRun {
  bench::PlanSummary plan;
  size_t dispatches = 0;
  uint64_t largest_cost = 0;
};

// `trial` is as for run_trials. Fails the test unless the outputs are the golden's and no other byte has
// changed.
PlacedRun run_placed(kiln_context* context, const std::string& trial, Placing placing);

}  // namespace kiln::test
