// One row of a benchmark: a verified time, beside a peer's and the device's limit.
#pragma once

#include "bench/check/runner.h"
#include "bench/peers/peer.h"
#include "bench/timing/timer.h"

namespace kiln::bench {

// The times mean something only if the result passed.
struct Measurement : RunResult {
  double seconds = 0;  // A call.
  size_t calls = 0;    // A chain.
  size_t bytes_rotated = 0;
  Work work;
  std::optional<double> peer_seconds;
  std::string peer_note;  // Why the peer has no time.
};

// Times `plan` on the case that `timer` holds. `peer` may be null.
Measurement measure(Timer& timer, const kiln_plan* plan, Peer* peer);

// One dispatch, plus the longer of moving the bytes and doing the arithmetic.
double seconds_at_limit(const Work& work, const kiln_device_limits& limits);

struct PeerSummary {
  size_t rows = 0;
  double geometric_mean = 0;  // Of the peer's time over Kiln's.
  double worst_ratio = 0;
  std::string worst_label;

  void add(const std::string& label, const Measurement& measurement);
};

}  // namespace kiln::bench
