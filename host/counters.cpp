#include "host/counters.h"

#include <array>

#include "dispatchers/op_plan.h"

namespace kiln {
namespace {

constexpr size_t kSlotsAnAllocation = 64;

static_assert(kCounters.size % 256 == 0, "each slot must start a binding on any device");

}  // namespace

CounterPool::Slot CounterPool::take() {
  const std::scoped_lock lock(mutex_);
  if (free_.empty()) {
    free_.reserve(slot_count_ + kSlotsAnAllocation);
    const std::shared_ptr<Memory> memory = backend_.allocate(kSlotsAnAllocation * kCounters.size);
    for (size_t i = 0; i < kSlotsAnAllocation; ++i) free_.push_back({memory, i * kCounters.size});
    slot_count_ += kSlotsAnAllocation;
  }
  Slot slot = std::move(free_.back());
  free_.pop_back();
  return slot;
}

void CounterPool::give_back(const Slot& slot) noexcept {
  const std::scoped_lock lock(mutex_);
  free_.push_back(slot);
}

Counters::Counters(const std::shared_ptr<Context>& context)
    : pool_(context->backend().counters()),
      slot_(pool_.take()),
      buffer_(context, slot_.memory, slot_.offset + kCounters.size) {}

void Counters::zero() { buffer_.write(slot_.offset, std::array<std::byte, kCounters.size>{}); }

Range Counters::range() const { return {slot_.memory.get(), slot_.offset, kCounters.size}; }

}  // namespace kiln
