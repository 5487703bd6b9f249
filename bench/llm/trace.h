// The host's and the device's time in a decoder's steps, in Chrome's trace format.
#pragma once

#include <string>
#include <vector>

#include "bench/llm/step.h"
#include "bench/timing/clock.h"

namespace kiln::bench {

class Trace {
 public:
  // Seconds on this trace's clock.
  struct HostTimes {
    double started = 0;
    double submitted = 0;
    double finished = 0;
  };

  double now() const { return clock_.seconds(); }
  // Names the steps that follow. Only the first 64 of each section are kept.
  void begin_section(const std::string& name);
  // `run` describes a timed program of `calls`.
  void add_step(const HostTimes& host, const std::vector<Call>& calls, const kiln_program_info& run);
  void write(const std::string& path) const;

 private:
  struct Dispatch {
    std::string role;
    std::optional<uint32_t> layer;
    kiln_program_dispatch facts;
  };
  struct Step {
    std::string section;
    HostTimes host;
    std::vector<Dispatch> dispatches;
  };

  Stopwatch clock_;
  std::string section_;
  size_t section_steps_ = 0;
  std::vector<Step> steps_;
};

}  // namespace kiln::bench
