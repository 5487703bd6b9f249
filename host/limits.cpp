#include "host/limits.h"

#include <algorithm>
#include <array>
#include <chrono>

#include "dispatchers/device/limit_plans.h"
#include "host/program.h"

namespace kiln {
namespace {

// Long enough to hide the cost of submitting.
constexpr double kShortestRun = 0.005;
// Past any cache.
constexpr uint64_t kReadSize = uint64_t{256} << 20;

// Zeros could be served faster than real data, from compressed or untouched pages.
std::shared_ptr<Buffer> filled_buffer(const std::shared_ptr<Context>& context, uint64_t size) {
  if (size == 0) return {};
  std::vector<uint32_t> words(std::min<uint64_t>(size / 4, 1 << 20));
  std::ranges::generate(words, [word = 1u]() mutable { return word *= 0x9e3779b1; });
  const std::span bytes = std::as_bytes(std::span(words));

  auto buffer = std::make_shared<Buffer>(context, size);
  for (uint64_t offset = 0; offset < size; offset += bytes.size()) {
    buffer->write(offset, bytes.first(std::min<uint64_t>(bytes.size(), size - offset)));
  }
  return buffer;
}

double median_seconds(Program& program) {
  program.run();
  std::array<double, 3> seconds{};
  for (double& taken : seconds) {
    const auto start = std::chrono::steady_clock::now();
    program.run();
    taken = std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
  }
  std::ranges::sort(seconds);
  return seconds[1];
}

double seconds_a_call(const std::shared_ptr<Context>& context, const OpPlan& op) {
  const Plan plan(context, op);
  std::vector<View> views;
  std::vector<std::shared_ptr<Buffer>> buffers;
  views.reserve(op.operands.size());
  for (const Operand& operand : op.operands) {
    views.push_back({buffers.emplace_back(filled_buffer(context, operand.size)).get()});
  }

  for (uint32_t calls = 1;; calls *= 4) {
    Program program(context);
    for (uint32_t i = 0; i < calls; ++i) program.record(plan, views);
    const double seconds = median_seconds(program);
    if (seconds >= kShortestRun || calls >= 4096) return seconds / calls;
  }
}

}  // namespace

kiln_device_limits measure_limits(const std::shared_ptr<Context>& context) {
  context->backend().require_queue("measure limits");
  const DeviceFacts& device = context->facts();
  kiln_device_limits limits{.dispatch_seconds = seconds_a_call(context, plan_read_limit(0, device).plan)};
  const auto rate = [&](const LimitPlan& limit) {
    const double seconds = seconds_a_call(context, limit.plan);
    return limit.work / std::max(seconds - limits.dispatch_seconds, seconds / 2);
  };
  limits.read_bytes_per_second = rate(plan_read_limit(std::min(kReadSize, device.max_binding_size), device));
  limits.scalar_flops = rate(plan_scalar_limit(4096, device));
  if (device.obstacle(KILN_PATH_COOPMAT).empty()) limits.matrix_flops = rate(plan_matrix_limit(1024, device));
  return limits;
}

}  // namespace kiln
