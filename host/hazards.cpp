#include "host/hazards.h"

#include <algorithm>

namespace kiln {

bool HazardTracker::RangeSet::overlaps(const Range& range) const {
  const auto memory = starts_.find(range.memory);
  if (memory == starts_.end()) return false;
  const auto next = memory->second.upper_bound(range.offset);
  return next != memory->second.end() && next->second < range.offset + range.size;
}

void HazardTracker::RangeSet::insert(const Range& range) {
  std::map<uint64_t, uint64_t>& starts = starts_[range.memory];
  uint64_t start = range.offset;
  uint64_t end = range.offset + range.size;
  for (auto next = starts.lower_bound(start); next != starts.end() && next->second <= end;
       next = starts.erase(next)) {
    start = std::min(start, next->second);
    end = std::max(end, next->first);
  }
  starts.emplace(end, start);
}

bool HazardTracker::needs_barrier(std::span<const Range> ranges, uint32_t written) {
  const auto is_written = [&](size_t i) { return (written >> i & 1) != 0; };
  bool conflicts = false;
  for (size_t i = 0; i < ranges.size() && !conflicts; ++i) {
    conflicts = writes_.overlaps(ranges[i]) || (is_written(i) && reads_.overlaps(ranges[i]));
  }
  if (conflicts) *this = {};
  for (size_t i = 0; i < ranges.size(); ++i) (is_written(i) ? writes_ : reads_).insert(ranges[i]);
  return conflicts;
}

}  // namespace kiln
