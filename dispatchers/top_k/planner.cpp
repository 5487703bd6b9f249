// shaders/top_k/top_k.comp.
#include <algorithm>
#include <bit>

#include "dispatchers/planners.h"
#include "dispatchers/slices.h"

namespace kiln::top_k {
namespace {

enum OperandIndex : uint8_t { kX, kIndices, kValues };

constexpr uint32_t kMaxK = 256;
// 8 KiB of shared memory, and at least four times kMaxK, so that rounds are few.
constexpr uint32_t kMostSlots = 1024;
constexpr uint32_t kMostSlotItems = 8;

// Rounds of slices, each of which keeps its best k, until one slice is left.
void add_rounds(const kiln_top_k_desc& desc, const Slice& rows, const DeviceFacts& device, OpPlan& plan) {
  const uint32_t run = std::bit_ceil(desc.k);
  pack::BufferRef candidates;
  for (uint32_t count = desc.columns;;) {
    const uint32_t slots = std::min(std::bit_ceil(count), run == 1 ? device.workgroup_size() : kMostSlots);
    const uint32_t slot_items = run == 1 ? std::min(std::bit_ceil(count) / slots, kMostSlotItems) : 1;
    const uint32_t slices = divide_up(count, slots * slot_items);
    const bool is_last = slices == 1;
    const shaders::TopK kernel{
        .workgroup_size = std::min(device.workgroup_size(), slots),
        .x = rows.of(plan.whole(kX)),
        .candidates = candidates,
        .winners =
            is_last ? pack::BufferRef{} : plan.reserve_scratch(rows.count, uint64_t{slices} * desc.k * 8),
        .indices = rows.of(plan.whole(kIndices)),
        .values = rows.of(plan.whole(kValues)),
        .count = count,
        .k = desc.k,
        .x_stride = stride_in_elements(plan.whole(kX), desc.x_type),
        .indices_stride = stride_in_elements(plan.whole(kIndices), KILN_TYPE_F32),
        .values_stride = stride_in_elements(plan.whole(kValues), KILN_TYPE_F32),
        .x_type = desc.x_type,
        .run = run,
        .slots = slots,
        .slot_items = slot_items,
        .is_first = candidates.size == 0,
        .is_last = is_last,
        .has_values = is_last && desc.has_values};
    plan.dispatches.push_back({kernel.call(), {slices, rows.count, 1}, slots * 8});
    if (is_last) return;
    candidates = kernel.winners;
    count = slices * desc.k;
  }
}

}  // namespace

OpPlan plan(const kiln_top_k_desc& desc, const DeviceFacts& device, const kiln_plan_options& options) {
  require_dimension("x: rows", desc.rows);
  require_dimension("x: columns", desc.columns);
  require_dimension("k", desc.k, std::min(desc.columns, kMaxK));
  require_float_type("x_type", desc.x_type);

  const OpPlan outline =
      outline_of("top_k",
                 {input("x", desc.x_type, {desc.rows, desc.columns}),
                  output("indices", KILN_TYPE_F32, {desc.rows, desc.k}),
                  output("values", desc.has_values ? KILN_TYPE_F32 : KILN_TYPE_NONE, {desc.rows, desc.k})},
                 options);
  const auto dispatch = [&](OpPlan& result, Choices&) {
    add_in_slices(desc.rows, {result.whole(kX), result.whole(kIndices), result.whole(kValues)}, device,
                  result, [&](const Slice& rows) { add_rounds(desc, rows, device, result); });
  };
  return choose_path(outline, {.fastest = KILN_PATH_NOSUBGROUP, .dispatch = dispatch}, device, options);
}

}  // namespace kiln::top_k
