#include "bench/support/parallel.h"

#include <algorithm>
#include <atomic>
#include <future>
#include <thread>
#include <vector>

namespace kiln::bench {

void parallel_for(size_t count, const std::function<void(size_t)>& body) {
  // A container may report every core of its host, and starting that many threads costs more than it saves.
  constexpr size_t kMostThreads = 16;
  const size_t threads = std::min({count, kMostThreads, size_t{std::thread::hardware_concurrency()}});
  std::atomic<size_t> next = 0;
  const auto work = [&] {
    for (size_t index = next++; index < count; index = next++) body(index);
  };
  std::vector<std::future<void>> workers;
  for (size_t i = 1; i < threads; ++i) workers.push_back(std::async(std::launch::async, work));
  work();
  for (auto& worker : workers) worker.get();
}

}  // namespace kiln::bench
