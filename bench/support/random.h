// SplitMix64. Unlike <random>'s distributions, it gives a seed the same data with every standard library.
#pragma once

#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <string_view>

namespace kiln::bench {

class Random {
 public:
  explicit Random(uint64_t seed) : state_(seed) {}

  // An independent generator, so that one tensor's data does not depend on which others exist.
  Random fork(uint64_t stream) const { return Random(Random(Random(state_).next() ^ stream).next()); }
  Random fork(std::string_view stream) const {
    Random forked = *this;
    for (const char letter : stream) forked = forked.fork(static_cast<uint64_t>(letter));
    return forked;
  }

  uint64_t next() {
    uint64_t bits = state_ += 0x9e3779b97f4a7c15;
    bits = (bits ^ (bits >> 30)) * 0xbf58476d1ce4e5b9;
    bits = (bits ^ (bits >> 27)) * 0x94d049bb133111eb;
    return bits ^ (bits >> 31);
  }

  size_t below(size_t limit) { return next() % limit; }
  // Both ends are included.
  uint32_t between(uint32_t low, uint32_t high) { return low + static_cast<uint32_t>(below(high - low + 1)); }
  double uniform(double low, double high) {
    return low + (high - low) * static_cast<double>(next() >> 11) * 0x1p-53;
  }
  bool one_in(size_t odds) { return below(odds) == 0; }
  template <class Value>
  Value pick(std::initializer_list<Value> values) {
    return values.begin()[below(values.size())];
  }

 private:
  uint64_t state_;
};

}  // namespace kiln::bench
