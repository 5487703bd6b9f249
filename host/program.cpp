#include "host/program.h"

#include <algorithm>
#include <array>

#include "dispatchers/error.h"

namespace kiln {

void Program::require_open(const char* addition) const {
  require(!sequence_, "a program takes no {} after its first run", addition);
}

View Program::counters() {
  if (!counters_) {
    auto created = std::make_shared<Buffer>(context_, kCounters.size);
    created->write(0, std::array<std::byte, kCounters.size>{});
    counters_ = std::move(created);
  }
  return {counters_.get()};
}

void Program::record(const Plan& plan, std::span<const View> views) {
  require_open("more calls");
  require(&plan.context() == context_.get(), "the plan is of another context than the program");
  std::vector<BoundDispatch> bound;
  plan.bind(views, plan.uses_counters() ? counters() : View{}, bound);
  for (const View& view : views) {
    if (view.buffer != nullptr) buffers_.insert(view.buffer->shared_from_this());
  }
  for (BoundDispatch& dispatch : bound) {
    dispatch.has_barrier = !dispatch.continues_grid &&
                           hazards_.needs_barrier(dispatch.bindings(), dispatch.variant->written_buffers);
    descriptions_.push_back(
        {plan.op().op, dispatch.variant->name, calls_, dispatch.has_barrier, dispatch.cost});
    script_.dispatches.push_back(dispatch);
  }
  ++calls_;
}

void Program::download(const View& source, std::span<std::byte> destination) {
  require_open("more downloads");
  require(&source.buffer->context() == context_.get(), "the download is from a buffer of another context");
  source.buffer->check_range("the download", source.offset, destination.size());
  if (destination.empty()) return;
  buffers_.insert(source.buffer->shared_from_this());
  script_.downloads.push_back(
      {{&source.buffer->memory(), source.offset, destination.size()}, destination.data()});
}

void Program::enable_timing() {
  require_open("timing");
  require_support(context_->device().has_clock, "the device cannot time its dispatches");
  script_.is_timed = true;
}

void Program::submit() {
  wait();
  if (!sequence_) {
    sequence_ = context_->backend().record(script_);
    script_ = {};
    hazards_ = {};
  }
  sequence_->submit();
  in_flight_ = true;
}

void Program::wait() {
  if (!std::exchange(in_flight_, false)) return;
  sequence_->wait();
  double start = 0;
  for (size_t i = 0; const double end : sequence_->dispatch_ends()) {
    descriptions_[i].start = start;
    descriptions_[i++].end = start = std::max(start, end);
  }
}

kiln_program_info Program::describe() const {
  const auto barriers = std::ranges::count(descriptions_, true, &kiln_program_dispatch::has_barrier);
  return {calls_, static_cast<size_t>(barriers), descriptions_.data(), descriptions_.size()};
}

}  // namespace kiln
