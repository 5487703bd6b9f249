// Calls recorded once and run any number of times.
#pragma once

#include <memory>
#include <set>
#include <span>
#include <vector>

#include "host/plan.h"

namespace kiln {

class Program {
 public:
  explicit Program(std::shared_ptr<Context> context) : context_(std::move(context)) {}

  // A refused call leaves the program as it was.
  void record(const Plan& plan, std::span<const View> views);
  void run();

 private:
  std::shared_ptr<Context> context_;
  std::set<std::shared_ptr<Buffer>> buffers_;
  std::vector<BoundDispatch> dispatches_;
  std::unique_ptr<Sequence> sequence_;  // Made by the first run.
};

}  // namespace kiln
