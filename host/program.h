// Calls recorded once and run any number of times.
#pragma once

#include <array>
#include <memory>
#include <span>
#include <vector>

#include "host/counters.h"
#include "host/hazards.h"
#include "host/plan.h"
#include "kiln/program.h"

namespace kiln {

// kiln/program.h is the contract. A refused call leaves the program as it was.
class Program {
 public:
  explicit Program(std::shared_ptr<Context> context);

  void record(const Plan& plan, std::span<const View> views);
  void download(const View& source, std::span<std::byte> destination);
  void enable_timing();
  void reset();

  void submit();
  void wait();
  void run() {
    submit();
    wait();
  }

  // On a borrowed device, writes the dispatches that fit the budget into the caller's commands. A budget of 0
  // takes the context's.
  Progress encode(void* commands, Progress from, uint64_t budget);

  size_t dispatch_count() const { return script_.dispatches.size(); }
  kiln_program_info describe() const;

 private:
  void require_open(const char* addition) const;
  void keep(Buffer& buffer);
  void place_barriers(std::span<BoundDispatch> dispatches);

  std::shared_ptr<Context> context_;
  Counters counters_;
  std::vector<std::shared_ptr<Buffer>> buffers_;
  // Some of `buffers_`, by their addresses, so that few are kept twice.
  std::array<const Buffer*, 61> recently_kept_{};
  HazardTracker hazards_;
  Script script_;
  std::vector<kiln_program_dispatch> descriptions_;
  uint32_t calls_ = 0;
  bool in_flight_ = false;
  bool has_run_whole_ = false;  // The latest run, which therefore left the counters at zero.
  std::unique_ptr<Encoder> encoder_;
  // Made by the first submission. It comes last, so that its run ends before the buffers go.
  std::unique_ptr<Sequence> sequence_;
};

}  // namespace kiln
