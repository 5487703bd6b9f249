#pragma once

#include <stdexcept>

namespace kiln::pipeline_cache {

// Why a cache cannot serve. It never fails a call: the work is done anew.
class Miss : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

}  // namespace kiln::pipeline_cache
