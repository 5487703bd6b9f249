#include "bench/check/runner.h"

#include <algorithm>

#include "bench/check/guarded_buffer.h"
#include "bench/ops/op.h"

namespace kiln::bench {
namespace {

void check_unchanged(const GuardedBuffer& buffer, const Tensor& input) {
  std::vector<uint8_t> bytes(buffer.size());
  buffer.read(bytes);
  if (!std::ranges::equal(bytes, input.bytes())) {
    throw Error(Outcome::kFailed, fmt::format("the call changed its input {}", buffer.name()));
  }
}

}  // namespace

void RunResult::set_error(const Error& error) {
  outcome = error.outcome();
  message = error.what();
}

void RunResult::set_comparison(const Comparison& compared) {
  comparison = compared;
  if (!compared.passed()) set_error({Outcome::kFailed, compared.fault});
}

Runner::Runner(const Case& data, const Sampling& sampling)
    : problem_(make_problem(data)), sampling_(sampling) {}

RunResult Runner::run(kiln_context* context, const kiln_plan_options& options, Tensor* output) {
  RunResult result;
  try {
    PlanHandle plan;
    check(problem_->plan(context, &options, out(plan)));
    result.plan = summarise(plan.get());

    std::unique_lock lock(preparing_);
    if (!reference_) {
      for (const Operand& operand : problem_->operands()) inputs_[operand.name] = operand.stored();
      reference_ = make_reference(*problem_, sampling_);
    }
    const Reference& reference = *reference_;
    lock.unlock();

    const Tensor y = execute(context, plan.get());
    if (output != nullptr) *output = y;
    result.set_comparison(compare(y, reference));
  } catch (const std::exception&) {
    result.set_error(current_error());
  }
  return result;
}

Tensor Runner::execute(kiln_context* context, const kiln_plan* plan) const {
  Tensor stored = problem_->blank_output();
  std::vector<GuardedBuffer> buffers;
  for (const auto& [name, input] : inputs_) {
    buffers.emplace_back(context, name, input.bytes().size()).write(input.bytes());
  }
  if (!inputs_.contains(kOutput)) buffers.emplace_back(context, kOutput, stored.bytes().size()).poison();
  if (const size_t size = kiln_plan_describe(plan)->scratch_size; size > 0) {
    buffers.emplace_back(context, kScratch, size).poison();
  }

  Views views;
  for (const GuardedBuffer& buffer : buffers) views[buffer.name()] = buffer.view();
  ProgramHandle program;
  check(kiln_program_create(context, out(program)));
  check(problem_->record(program.get(), plan, views));
  check(kiln_program_run(program.get()));

  for (const GuardedBuffer& buffer : buffers) {
    buffer.check_guards();
    if (buffer.name() == kOutput) {
      buffer.read(stored.bytes());
    } else if (buffer.name() != kScratch) {
      check_unchanged(buffer, inputs_.at(buffer.name()));
    }
  }
  return problem_->logical_output(stored);
}

}  // namespace kiln::bench
