#include "dispatchers/slices.h"

#include <algorithm>

#include "dispatchers/error.h"

namespace kiln {
namespace {

bool is_absent(const pack::BufferRef& range) { return range.operand == pack::BufferRef::kAbsent; }

uint64_t row_size(const pack::BufferRef& range) { return (range.size - 1) % range.stride + 1; }

// At least 1.
uint64_t rows_in_reach(const pack::BufferRef& range, const DeviceFacts& device) {
  return (device.reach() - std::min(row_size(range), device.reach())) / range.stride + 1;
}

// Slices of such a length all start as well aligned as the first.
uint32_t keeping_alignment(uint64_t count) {
  return static_cast<uint32_t>(count > KILN_VIEW_ALIGNMENT ? count / KILN_VIEW_ALIGNMENT * KILN_VIEW_ALIGNMENT
                                                           : count);
}

void require_few(uint64_t slices, const DeviceFacts& device) {
  require_support(slices <= kMaxSlices,
                  "bindings of {} bytes would cut the work into more than {} dispatches",
                  device.max_binding_size, kMaxSlices);
}

uint32_t longest_slice(uint32_t items, std::initializer_list<pack::BufferRef> ranges,
                       const DeviceFacts& device) {
  uint64_t count = items;
  for (const pack::BufferRef& range : ranges) {
    if (range.size > device.reach())
      count = std::min(count, rows_in_reach(range, device) / (row_count(range) / items));
  }
  if (count == items) return items;
  const uint32_t longest = keeping_alignment(std::max<uint64_t>(count, 1));
  const uint32_t slices = divide_up(items, longest);
  require_few(slices, device);
  // Even slices leave no small last one, which would idle most of the device.
  return std::min(round_up(divide_up(items, slices), KILN_VIEW_ALIGNMENT), longest);
}

bool scratch_fits(const OpPlan& plan, size_t first_dispatch, const DeviceFacts& device) {
  for (const Dispatch& dispatch : std::span(plan.dispatches).subspan(first_dispatch)) {
    for (const pack::BufferRef& range : dispatch.call.buffers) {
      if (range.operand == plan.operands.size() - 1 && range.size > device.reach()) return false;
    }
  }
  return true;
}

void add_slices(uint32_t items, uint32_t longest, const DeviceFacts& device, OpPlan& plan,
                const std::function<void(const Slice&)>& add) {
  const uint64_t taken = plan.operands.back().size;
  uint64_t most_taken = taken;
  for (uint32_t first = 0; first < items;) {
    const Slice slice = {first, std::min(longest, items - first), items};
    const size_t earlier = plan.dispatches.size();
    plan.resize_scratch(taken);
    add(slice);
    require_few(plan.dispatches.size(), device);
    if (slice.count > 1 && !scratch_fits(plan, earlier, device)) {
      plan.dispatches.resize(earlier);
      longest = keeping_alignment(divide_up(slice.count, 2));
      continue;
    }
    most_taken = std::max(most_taken, plan.operands.back().size);
    first += slice.count;
  }
  plan.resize_scratch(most_taken);
}

}  // namespace

uint64_t row_count(const pack::BufferRef& range) { return divide_up(range.size, range.stride); }

pack::BufferRef rows_of(pack::BufferRef range, uint64_t first, uint64_t count) {
  if (is_absent(range)) return range;
  range.size = (count - 1) * range.stride + row_size(range);
  range.offset += first * range.stride;
  range.is_loose = range.is_loose || range.offset % KILN_VIEW_ALIGNMENT != 0;
  return range;
}

pack::BufferRef Slice::columns_of(pack::BufferRef range) const {
  if (is_absent(range) || count == items) return range;
  const uint64_t item_size = row_size(range) / items;
  range.size -= (items - count) * item_size;
  range.offset += first * item_size;
  range.is_loose = range.is_loose || (range.offset | range.stride) % KILN_VIEW_ALIGNMENT != 0;
  return range;
}

pack::BufferRef Slice::of(const pack::BufferRef& range) const {
  if (is_absent(range) || count == items) return range;
  const uint64_t item_rows = row_count(range) / items;
  return rows_of(range, first * item_rows, count * item_rows);
}

std::vector<Slice> slices_in_reach(uint32_t items, std::initializer_list<pack::BufferRef> ranges,
                                   const DeviceFacts& device) {
  const uint32_t longest = longest_slice(items, ranges, device);
  std::vector<Slice> slices;
  for (uint32_t first = 0; first < items; first += longest) {
    slices.push_back({first, std::min(longest, items - first), items});
  }
  return slices;
}

void add_in_slices(uint32_t items, std::initializer_list<pack::BufferRef> ranges, const DeviceFacts& device,
                   OpPlan& plan, const std::function<void(const Slice&)>& add) {
  add_slices(items, longest_slice(items, ranges, device), device, plan, add);
}

void add_each(uint32_t items, const DeviceFacts& device, OpPlan& plan,
              const std::function<void(const Slice&)>& add) {
  require_few(items, device);
  add_slices(items, 1, device, plan, add);
}

}  // namespace kiln
