#include <set>

#include "bench/cli/commands.h"
#include "bench/cli/progress.h"
#include "bench/cli/report.h"
#include "bench/cli/setup.h"
#include "bench/support/text.h"

namespace kiln::bench {
namespace {

namespace fs = std::filesystem;

fs::path output_path(const Options& options, const std::string& input) {
  return fs::path(options.out) / fs::path(input).filename();
}

// Runs before any case does, so that a refusal leaves every file as it was.
void check_output_paths(const Options& options) {
  std::set<fs::path> outputs;
  for (const std::string& input : options.arguments) {
    const fs::path output = output_path(options, input);
    require(outputs.insert(output).second, "two cases would both write {}", in_quotes(output.string()));
    std::error_code ignored;
    if (!fs::exists(output, ignored)) continue;
    for (const std::string& other : options.arguments) {
      require(!fs::equivalent(output, other, ignored), "--out would overwrite the case {}", in_quotes(other));
    }
  }
  create_out_folder(options.out);
}

RunResult run_file(const Options& options, const Target& target, const std::string& path) {
  RunResult result;
  try {
    result = Runner(load_case(path), {.seed = options.seed}).run(target.context(), target.plan_options());
    // A wrong output is written too, since it is the one worth looking at.
    if (!options.out.empty() && result.comparison)
      write_safetensors(output_path(options, path), {}, result.outputs);
  } catch (const std::exception&) {
    result.set_error(current_error());
  }
  return result;
}

}  // namespace

Outcome run_cases(const Options& options, Report& report) {
  if (!options.out.empty()) check_output_paths(options);
  const Target target(options, report);
  Outcome outcome = Outcome::kPassed;
  size_t done = 0;
  for (const std::string& path : options.arguments) {
    show_progress(done++, options.arguments.size(), fs::path(path).filename());
    const RunResult result = run_file(options, target, path);
    report.add_result(path, result);
    outcome = worst(outcome, result.outcome);
  }
  return outcome;
}

}  // namespace kiln::bench
