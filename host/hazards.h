// Decides where barriers go, from the bytes that each piece of work reads and writes.
#pragma once

#include <array>
#include <cstdint>
#include <span>

#include "host/backend.h"

namespace kiln {

// A barrier orders all earlier work, so only the ranges touched since the latest one matter. When those are
// too many to hold it asks for a barrier, so it allocates nothing and each step takes bounded time.
//
// A piece of work writes the ranges whose bits are set in `written`, and reads the others.
class HazardTracker {
 public:
  // True if a barrier must come before the work.
  bool conflicts(std::span<const Range> ranges, uint32_t written) const;
  void add(std::span<const Range> ranges, uint32_t written);
  // Takes note of a barrier.
  void clear();

  // All three in turn.
  bool needs_barrier(std::span<const Range> ranges, uint32_t written);

 private:
  class RangeSet {
   public:
    bool overlaps(const Range& range) const;
    // False if there is no room.
    bool insert(const Range& range);
    void clear() { count_ = 0; }

   private:
    struct Stretch {
      uintptr_t memory;
      uint64_t start;
      uint64_t end;
    };

    // The first stretch that ends at or after `offset` in `memory`, or is in a later one.
    size_t find(uintptr_t memory, uint64_t offset) const;

    size_t count_ = 0;
    std::array<Stretch, 256> stretches_;  // In order, and no two touch.
  };

  bool is_full_ = false;
  RangeSet reads_;
  RangeSet writes_;
};

}  // namespace kiln
