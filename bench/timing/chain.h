// What is timed: many calls of one op, with a barrier between each pair.
#pragma once

#include <cstddef>
#include <functional>
#include <vector>

#include "bench/timing/clock.h"

namespace kiln::bench {

struct Chain {
  size_t calls = 1;
  // Submits the calls and waits for them.
  std::function<void()> run;

  double seconds_per_call() const {
    const Stopwatch stopwatch;
    run();
    return stopwatch.seconds() / static_cast<double>(calls);
  }

  // Times of a call, from at least `fewest` runs and as many more as start within `seconds`.
  std::vector<double> sample(size_t fewest, double seconds) const {
    const Stopwatch stopwatch;
    std::vector<double> samples;
    while (samples.size() < fewest || stopwatch.seconds() < seconds) samples.push_back(seconds_per_call());
    return samples;
  }
};

}  // namespace kiln::bench
