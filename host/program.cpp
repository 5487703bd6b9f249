#include "host/program.h"

#include <algorithm>
#include <utility>

#include "dispatchers/error.h"

namespace kiln {

Program::Program(std::shared_ptr<Context> context)
    : context_(std::move(context)),
      counters_(context_),
      script_{.counters = counters_.range(), .work_budget = context_->facts().work_budget()},
      encoder_(context_->backend().make_encoder()) {}

void Program::require_open(const char* addition) const {
  require(!sequence_, "a program takes no {} after its first run", addition);
}

void Program::keep(Buffer& buffer) {
  const Buffer*& recent = recently_kept_[reinterpret_cast<uintptr_t>(&buffer) % recently_kept_.size()];
  if (recent == &buffer) return;
  buffers_.push_back(buffer.shared_from_this());
  recent = &buffer;
}

// The parts of a grid are one piece of work, though each may bind other bytes.
void Program::place_barriers(std::span<BoundDispatch> dispatches) {
  while (!dispatches.empty()) {
    const auto end = std::ranges::find(dispatches.subspan(1), false, &BoundDispatch::continues_grid);
    const std::span grid(dispatches.begin(), end);
    grid.front().has_barrier = std::ranges::any_of(grid, [&](const BoundDispatch& part) {
      return hazards_.conflicts(part.bindings(), part.variant->written_buffers);
    });
    if (grid.front().has_barrier) hazards_.clear();
    for (const BoundDispatch& part : grid) hazards_.add(part.bindings(), part.variant->written_buffers);
    dispatches = dispatches.subspan(grid.size());
  }
}

void Program::record(const Plan& plan, std::span<const View> views) {
  require_open("more calls");
  require(&plan.context() == context_.get(), "the plan is of another context than the program");
  std::vector<BoundDispatch>& dispatches = script_.dispatches;
  const size_t first = dispatches.size();
  try {
    plan.bind(views, counters_.view(), dispatches);
    for (const View& view : views) {
      if (view.buffer != nullptr) keep(*view.buffer);
    }
    descriptions_.reserve(dispatches.capacity());
  } catch (...) {
    dispatches.resize(first);
    throw;
  }

  const std::span added = std::span(dispatches).subspan(first);
  place_barriers(added);
  for (const BoundDispatch& dispatch : added) {
    descriptions_.push_back(
        {plan.op().op, dispatch.variant->name, calls_, dispatch.has_barrier, dispatch.cost});
  }
  ++calls_;
}

void Program::download(const View& source, std::span<std::byte> destination) {
  context_->backend().require_queue("download");
  require_open("more downloads");
  require(&source.buffer->context() == context_.get(), "the download is from a buffer of another context");
  source.buffer->check_range("the download", source.offset, destination.size());
  if (destination.empty()) return;
  keep(*source.buffer);
  script_.downloads.push_back(
      {{&source.buffer->memory(), source.offset, destination.size()}, destination.data()});
}

void Program::enable_timing() {
  context_->backend().require_queue("time a program");
  require_open("timing");
  require_support(context_->device().has_clock, "the device cannot time its dispatches");
  script_.is_timed = true;
}

void Program::reset() {
  wait();
  sequence_.reset();
  if (encoder_) encoder_->rewind();
  buffers_.clear();
  recently_kept_ = {};
  hazards_.clear();
  script_.dispatches.clear();
  script_.downloads.clear();
  script_.is_timed = false;
  descriptions_.clear();
  calls_ = 0;
  has_run_whole_ = false;
}

Progress Program::encode(void* commands, Progress from, uint64_t budget) {
  require(encoder_ != nullptr, "only a borrowed context records into the caller's commands");
  require(from.next <= dispatch_count(), "the cursor is at dispatch {}, but the program has {}", from.next,
          dispatch_count());
  const Progress reached = script_.advance(from, budget == 0 ? script_.work_budget : budget);
  encoder_->encode(script_, from.next, reached.next, commands);
  return reached;
}

void Program::submit() {
  wait();
  if (!sequence_) sequence_ = context_->backend().record(script_);
  // Zeroing them in every run would slow a short one.
  if (!std::exchange(has_run_whole_, false) &&
      std::ranges::any_of(script_.dispatches, &BoundDispatch::counts))
    counters_.zero();
  sequence_->submit();
  in_flight_ = has_run_whole_ = true;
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
