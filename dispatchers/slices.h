// Divides work whose tensors are larger than one binding.
#pragma once

#include <functional>
#include <initializer_list>

#include "dispatchers/op_plan.h"

namespace kiln {

// Bounds the time and memory that planning takes.
inline constexpr uint32_t kMaxSlices = 16384;

uint64_t row_count(const pack::BufferRef& range);
// An absent range stays absent.
pack::BufferRef rows_of(pack::BufferRef range, uint64_t first, uint64_t count);

// `count` neighbouring items out of `items`.
struct Slice {
  // Their share of a range whose rows are divided evenly among all the items.
  pack::BufferRef of(const pack::BufferRef& range) const;
  // The same, where the bytes of each row are.
  pack::BufferRef columns_of(pack::BufferRef range) const;
  uint32_t later_items() const { return items - first - count; }

  uint32_t first = 0;
  uint32_t count = 0;
  uint32_t items = 0;
};

// The longest slices of `items` in which each of `ranges` fits one binding, or else single items.
std::vector<Slice> slices_in_reach(uint32_t items, std::initializer_list<pack::BufferRef> ranges,
                                   const DeviceFacts& device);

// Has `add` add the dispatches of each of those slices. One whose scratch does not fit is tried again in
// halves. They all use the same scratch bytes, in turn.
void add_in_slices(uint32_t items, std::initializer_list<pack::BufferRef> ranges, const DeviceFacts& device,
                   OpPlan& plan, const std::function<void(const Slice&)>& add);

// The same, with one item a slice.
void add_each(uint32_t items, const DeviceFacts& device, OpPlan& plan,
              const std::function<void(const Slice&)>& add);

}  // namespace kiln
