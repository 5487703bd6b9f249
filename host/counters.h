// Each program's kCounters, cut from a few shared allocations.
#pragma once

#include <memory>
#include <mutex>
#include <vector>

#include "host/buffer.h"

namespace kiln {

// Grows to the most programs that have lived at once.
class CounterPool {
 public:
  struct Slot {
    std::shared_ptr<Memory> memory;
    uint64_t offset = 0;
  };

  explicit CounterPool(Backend& backend) : backend_(backend) {}

  Slot take();
  void give_back(const Slot& slot) noexcept;

 private:
  Backend& backend_;
  std::mutex mutex_;
  size_t slot_count_ = 0;
  std::vector<Slot> free_;  // Has room for them all.
};

// One slot, for as long as this lives. It may hold anything at first.
class Counters {
 public:
  explicit Counters(const std::shared_ptr<Context>& context);
  Counters(const Counters&) = delete;
  Counters& operator=(const Counters&) = delete;
  ~Counters() { pool_.give_back(slot_); }

  View view() { return {&buffer_, slot_.offset}; }
  Range range() const;
  // Takes its turn as any write does.
  void zero();

 private:
  CounterPool& pool_;
  CounterPool::Slot slot_;
  Buffer buffer_;
};

}  // namespace kiln
