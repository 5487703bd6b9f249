// Calls recorded once and run any number of times.
#pragma once

#include <memory>
#include <set>
#include <span>
#include <vector>

#include "host/hazards.h"
#include "host/plan.h"
#include "kiln/program.h"

namespace kiln {

// kiln/program.h is the contract. A refused call leaves the program as it was.
class Program {
 public:
  explicit Program(std::shared_ptr<Context> context) : context_(std::move(context)) {}

  void record(const Plan& plan, std::span<const View> views);
  void download(const View& source, std::span<std::byte> destination);
  void enable_timing();

  void submit();
  void wait();
  void run() {
    submit();
    wait();
  }

  kiln_program_info describe() const;

 private:
  void require_open(const char* addition) const;
  View counters();

  std::shared_ptr<Context> context_;
  std::set<std::shared_ptr<Buffer>> buffers_;
  std::shared_ptr<Buffer> counters_;
  HazardTracker hazards_;
  Script script_;
  std::vector<kiln_program_dispatch> descriptions_;
  uint32_t calls_ = 0;
  bool in_flight_ = false;
  // Made by the first submission. It comes last, so that its run ends before the buffers go.
  std::unique_ptr<Sequence> sequence_;
};

}  // namespace kiln
