#include <cstdio>

#include "bench/cli/options.h"
#include "bench/cli/progress.h"
#include "bench/cli/report.h"
#include "bench/support/text.h"

namespace kiln::bench {
namespace {

Outcome run_program(int argc, const char* const* argv) {
  std::unique_ptr<Report> report;
  Outcome outcome = Outcome::kPassed;
  std::string message;
  try {
    const std::optional<Options> options = parse_options(argc, argv);
    if (!options) return Outcome::kPassed;
    report = options->json ? make_json_report(options->command) : make_text_report();
    outcome = options->perform(*options, *report);
  } catch (const std::exception&) {
    const Error error = current_error();
    outcome = error.outcome();
    message = error.what();
    clear_progress();
    fmt::print(stderr, "kiln: {}\n", printable(message));
  }
  clear_progress();
  if (report) report->finish(outcome, message);
  if (std::fflush(stdout) == 0 && std::ferror(stdout) == 0) return outcome;
  fmt::print(stderr, "kiln: cannot write the results\n");
  return Outcome::kFailed;
}

}  // namespace
}  // namespace kiln::bench

int main(int argc, char** argv) {
  try {
    return static_cast<int>(kiln::bench::run_program(argc, argv));
  } catch (const std::exception& error) {
    std::fprintf(stderr, "kiln: %s\n", error.what());
    return static_cast<int>(kiln::bench::Outcome::kFailed);
  }
}
