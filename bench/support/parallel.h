#pragma once

#include <cstddef>
#include <functional>

namespace kiln::bench {

// Calls body(0) to body(count - 1) on several threads. If any call throws, one exception is rethrown.
void parallel_for(size_t count, const std::function<void(size_t)>& body);

}  // namespace kiln::bench
