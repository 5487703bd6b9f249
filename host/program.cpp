#include "host/program.h"

#include <iterator>

#include "dispatchers/error.h"

namespace kiln {

void Program::record(const Plan& plan, std::span<const View> views) {
  require(!sequence_, "a program takes no more calls after its first run");
  require(&plan.context() == context_.get(), "the plan is of another context than the program");
  std::vector<BoundDispatch> bound = plan.bind(views);
  for (const View& view : views) buffers_.insert(view.buffer);
  dispatches_.insert(dispatches_.end(), std::move_iterator(bound.begin()), std::move_iterator(bound.end()));
}

void Program::run() {
  if (!sequence_) {
    sequence_ = context_->backend().record(dispatches_);
    dispatches_ = {};
  }
  sequence_->run();
}

}  // namespace kiln
