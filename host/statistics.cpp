#include "host/statistics.h"

#include <algorithm>

namespace kiln {

void Statistics::add(Field field, uint64_t amount) {
  const std::scoped_lock lock(mutex_);
  counts_.*field += amount;
  counts_.peak_device_bytes = std::max(counts_.peak_device_bytes, counts_.device_bytes);
}

void Statistics::subtract(Field field, uint64_t amount) {
  const std::scoped_lock lock(mutex_);
  counts_.*field -= amount;
}

kiln_statistics Statistics::read() const {
  const std::scoped_lock lock(mutex_);
  return counts_;
}

}  // namespace kiln
