#pragma once

#include <array>
#include <functional>
#include <future>
#include <latch>

namespace kiln::test {

// Starts them together, and passes on whatever they throw.
inline void on_eight_threads(const std::function<void(size_t)>& body) {
  std::latch start(8);
  std::array<std::future<void>, 8> threads;
  for (size_t i = 0; i < threads.size(); ++i) {
    threads[i] = std::async(std::launch::async, [&, i] {
      start.arrive_and_wait();
      body(i);
    });
  }
  for (std::future<void>& thread : threads) thread.get();
}

}  // namespace kiln::test
