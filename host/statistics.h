// What a context has done so far. Backends count into it, from any thread.
#pragma once

#include <cstdint>
#include <mutex>

#include "kiln/context.h"

namespace kiln {

class Statistics {
 public:
  using Field = uint64_t kiln_statistics::*;

  void add(Field field, uint64_t amount = 1);
  void subtract(Field field, uint64_t amount);
  kiln_statistics read() const;

 private:
  mutable std::mutex mutex_;
  kiln_statistics counts_{};
};

}  // namespace kiln
