// Decides where barriers go, from the bytes that each piece of work reads and writes.
#pragma once

#include <cstdint>
#include <map>
#include <span>

#include "host/backend.h"

namespace kiln {

// A barrier orders all earlier work, so only the ranges touched since the latest one matter.
class HazardTracker {
 public:
  // Takes the next piece of work, which writes the ranges whose bits are set in `written` and reads the
  // others. True if a barrier must come before it.
  bool needs_barrier(std::span<const Range> ranges, uint32_t written);

 private:
  class RangeSet {
   public:
    bool overlaps(const Range& range) const;
    void insert(const Range& range);

   private:
    // Disjoint ranges, as their starts by their ends.
    std::map<const Memory*, std::map<uint64_t, uint64_t>> starts_;
  };

  RangeSet reads_;
  RangeSet writes_;
};

}  // namespace kiln
