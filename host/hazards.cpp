#include "host/hazards.h"

#include <algorithm>

namespace kiln {
namespace {

uintptr_t key_of(const Range& range) { return reinterpret_cast<uintptr_t>(range.memory); }

bool is_written(uint32_t written, size_t index) { return (written >> index & 1) != 0; }

}  // namespace

size_t HazardTracker::RangeSet::find(uintptr_t memory, uint64_t offset) const {
  const Stretch* first = stretches_.data();
  const auto is_before = [&](const Stretch& each) {
    return each.memory != memory ? each.memory < memory : each.end < offset;
  };
  return static_cast<size_t>(std::partition_point(first, first + count_, is_before) - first);
}

bool HazardTracker::RangeSet::overlaps(const Range& range) const {
  const size_t at = find(key_of(range), range.offset + 1);
  return at < count_ && stretches_[at].memory == key_of(range) &&
         stretches_[at].start < range.offset + range.size;
}

bool HazardTracker::RangeSet::insert(const Range& range) {
  Stretch joined = {key_of(range), range.offset, range.offset + range.size};
  Stretch* const first = stretches_.data() + find(joined.memory, joined.start);
  Stretch* const end = stretches_.data() + count_;
  Stretch* last = first;
  for (; last != end && last->memory == joined.memory && last->start <= joined.end; ++last) {
    joined.start = std::min(joined.start, last->start);
    joined.end = std::max(joined.end, last->end);
  }
  if (last == first) {
    if (count_ == stretches_.size()) return false;
    std::copy_backward(first, end, end + 1);
  } else if (last != first + 1) {
    std::copy(last, end, first + 1);
  }
  *first = joined;
  count_ = count_ + 1 - static_cast<size_t>(last - first);
  return true;
}

bool HazardTracker::conflicts(std::span<const Range> ranges, uint32_t written) const {
  for (size_t i = 0; i < ranges.size(); ++i) {
    if (writes_.overlaps(ranges[i]) || (is_written(written, i) && reads_.overlaps(ranges[i]))) return true;
  }
  return is_full_;
}

void HazardTracker::add(std::span<const Range> ranges, uint32_t written) {
  for (size_t i = 0; i < ranges.size(); ++i) {
    if (!(is_written(written, i) ? writes_ : reads_).insert(ranges[i])) is_full_ = true;
  }
}

void HazardTracker::clear() {
  is_full_ = false;
  reads_.clear();
  writes_.clear();
}

bool HazardTracker::needs_barrier(std::span<const Range> ranges, uint32_t written) {
  const bool needed = conflicts(ranges, written);
  if (needed) clear();
  add(ranges, written);
  return needed;
}

}  // namespace kiln
