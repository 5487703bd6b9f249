#include "host/plan.h"

#include <algorithm>

#include "dispatchers/error.h"

namespace kiln {
namespace {

// Cuts the grid along `axis` and the later ones into parts that the device accepts.
void split_grid(const BoundDispatch& dispatch, size_t axis, const DeviceFacts& device,
                std::vector<BoundDispatch>& parts) {
  if (axis == dispatch.workgroups.size()) {
    const auto first_groups = dispatch.parameters().first<pack::kFirstGroupWords>();
    parts.emplace_back(dispatch).continues_grid = std::ranges::max(first_groups) != 0;
    return;
  }
  const uint64_t count = dispatch.workgroups[axis];
  const uint64_t most = device.max_workgroups[axis];
  BoundDispatch part = dispatch;
  for (uint64_t first = 0; first < count; first += most) {
    part.parameter_slots[axis] = static_cast<uint32_t>(first);
    part.workgroups[axis] = static_cast<uint32_t>(std::min(count - first, most));
    split_grid(part, axis + 1, device, parts);
  }
}

// APIs want every binding filled. An absent tensor, which the kernel will not touch, gets a range that the
// dispatch writes anyway, and so adds no hazard.
const pack::BufferRef& stand_in_for_absent(const pack::KernelCall& call) {
  for (size_t i = 0; i < call.buffers.size(); ++i) {
    const bool is_written = (call.variant->written_buffers >> i & 1) != 0;
    if (is_written && call.buffers[i].operand != pack::BufferRef::kAbsent) return call.buffers[i];
  }
  throw Error(KILN_INVALID, fmt::format("{} is given nothing to write", call.variant->name));
}

std::vector<Range> bind_buffers(const pack::KernelCall& call, std::span<const View> views,
                                const View& counters) {
  std::vector<Range> ranges;
  ranges.reserve(call.buffers.size());
  for (const pack::BufferRef& declared : call.buffers) {
    const pack::BufferRef& ref =
        declared.operand == pack::BufferRef::kAbsent ? stand_in_for_absent(call) : declared;
    const View& view = ref.operand == kCounters.operand ? counters : views[ref.operand];
    ranges.push_back({&view.buffer->memory(), view.offset + ref.offset, round_up(ref.size, 4)});
  }
  return ranges;
}

}  // namespace

Plan::Plan(std::shared_ptr<Context> context, OpPlan op) : context_(std::move(context)), op_(std::move(op)) {
  for (const Dispatch& dispatch : op_.dispatches) pipelines_.push_back(&context_->pipeline(dispatch.call));
}

bool Plan::uses_counters() const {
  return std::ranges::any_of(op_.dispatches, [](const Dispatch& dispatch) {
    return std::ranges::count(dispatch.call.buffers, kCounters.operand, &pack::BufferRef::operand) != 0;
  });
}

void Plan::check_view(const Operand& operand, const View& view) const {
  if (operand.size == 0) {
    require(!view.buffer || operand.is_scratch, "{} is given, but the plan was made without it",
            operand.name);
    return;
  }
  require(view.buffer != nullptr, "{} is missing: the plan needs {} bytes of it", operand.name, operand.size);
  require(&view.buffer->context() == context_.get(), "{} is in a buffer of another context", operand.name);
  const uint32_t alignment = context_->facts().view_alignment;
  require(view.offset % alignment == 0, "{}: offset {} is not a multiple of {}", operand.name, view.offset,
          alignment);
  view.buffer->check_range(operand.name, view.offset, operand.size);
}

void Plan::check_overlaps(std::span<const View> views) const {
  for (size_t i = 0; i < views.size(); ++i) {
    const Operand& output = op_.operands[i];
    if (!output.written || output.size == 0) continue;
    for (size_t j = 0; j < views.size(); ++j) {
      const Operand& other = op_.operands[j];
      if (i == j || other.size == 0 || views[i].buffer != views[j].buffer) continue;
      const bool apart =
          views[i].offset + output.size <= views[j].offset || views[j].offset + other.size <= views[i].offset;
      const bool in_place =
          views[i].offset == views[j].offset && std::ranges::count(output.in_place_of, j) != 0;
      require(apart || in_place, "{} overlaps {}", output.name, other.name);
    }
  }
}

void Plan::bind(std::span<const View> views, const View& counters, std::vector<BoundDispatch>& bound) const {
  for (size_t i = 0; i < views.size(); ++i) check_view(op_.operands[i], views[i]);
  check_overlaps(views);

  for (size_t i = 0; i < pipelines_.size(); ++i) {
    const Dispatch& dispatch = op_.dispatches[i];
    BoundDispatch whole{
        .pipeline = pipelines_[i],
        .variant = dispatch.call.variant,
        .binding_count = static_cast<uint32_t>(dispatch.call.buffers.size()),
        .parameter_count = static_cast<uint32_t>(pack::kFirstGroupWords + dispatch.call.parameters.size()),
        .workgroups = dispatch.workgroups};
    std::ranges::copy(bind_buffers(dispatch.call, views, counters), whole.binding_slots.begin());
    std::ranges::copy(dispatch.call.parameters, whole.parameter_slots.begin() + pack::kFirstGroupWords);
    for (const Range& range : whole.bindings()) whole.cost += 16 * range.size;
    split_grid(whole, 0, context_->facts(), bound);
  }
}

}  // namespace kiln
