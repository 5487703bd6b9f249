// Runs a case on a device and judges the result.
//
//   Runner runner(generate(Conv1x1Spec{.m = 3, .n = 40, .k = 96}, seed));
//   const RunResult result = runner.run(context, {.path = KILN_PATH_SUBGROUP});
#pragma once

#include <memory>
#include <mutex>
#include <optional>

#include "bench/check/judge.h"
#include "bench/check/plan_summary.h"
#include "bench/support/error.h"

namespace kiln::bench {

struct RunResult {
  Outcome outcome = Outcome::kPassed;
  std::string message = {};  // Why it did not pass.
  PlanSummary plan = {};
  std::optional<Comparison> comparison = {};  // Absent if the run gave no output.
  Tensors outputs = {};  // From a Runner, right or wrong, as a case file would hold them.

  bool passed() const { return outcome == Outcome::kPassed; }
  void set_error(const Error& error);
  void set_comparison(const Comparison& compared);
};

// The golden and the packed weights are made on the first run and serve all later ones.
class Runner {
 public:
  // Throws if the case breaks its op's rules.
  explicit Runner(const Case& data, const Sampling& sampling = {});

  // Starts outputs and scratch as NaNs, and checks that inputs and guard zones stay as they were.
  // Failures are returned, not thrown. Threads may share a runner. `output` receives the main output.
  RunResult run(kiln_context* context, const kiln_plan_options& options = {}, Tensor* output = nullptr);

 private:
  Tensors execute(kiln_context* context, const kiln_plan* plan) const;

  std::unique_ptr<Problem> problem_;
  Judge judge_;
  std::mutex preparing_;
  Tensors inputs_;
};

}  // namespace kiln::bench
