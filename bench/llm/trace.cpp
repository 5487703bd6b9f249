#include "bench/llm/trace.h"

#include <nlohmann/json.hpp>

#include <fstream>

#include "bench/support/error.h"

namespace kiln::bench {
namespace {

using nlohmann::json;

constexpr size_t kMostStepsASection = 64;
enum Track { kHost = 1, kDevice = 2 };

json track_name(Track track, const char* name) {
  return {{"ph", "M"}, {"name", "thread_name"}, {"pid", 1}, {"tid", track}, {"args", {{"name", name}}}};
}

json span(Track track, const std::string& name, double start, double end, const json& details) {
  return {{"ph", "X"},
          {"name", name},
          {"cat", track == kHost ? "host" : "gpu"},
          {"pid", 1},
          {"tid", track},
          {"ts", start * 1e6},
          {"dur", (end - start) * 1e6},
          {"args", details}};
}

}  // namespace

void Trace::begin_section(const std::string& name) {
  section_ = name;
  section_steps_ = 0;
}

void Trace::add_step(const HostTimes& host, const std::vector<Call>& calls, const kiln_program_info& run) {
  if (++section_steps_ > kMostStepsASection) return;
  Step& step = steps_.emplace_back(Step{section_, host});
  step.dispatches.reserve(run.dispatch_count);
  for (const kiln_program_dispatch& dispatch : std::span(run.dispatches, run.dispatch_count)) {
    step.dispatches.push_back({calls[dispatch.call].key.role, calls[dispatch.call].layer, dispatch});
  }
}

void Trace::write(const std::string& path) const {
  json events = {track_name(kHost, "host"), track_name(kDevice, "device")};
  for (const auto& [section, host, dispatches] : steps_) {
    const json in_section = {{"section", section}};
    events.push_back(span(kHost, section, host.started, host.finished, in_section));
    events.push_back(span(kHost, "submit", host.started, host.submitted, in_section));
    events.push_back(span(kHost, "wait", host.submitted, host.finished, in_section));
    // The two clocks share no origin, so the device's work is drawn as ending when the host saw it end.
    const double origin = host.finished - dispatches.back().facts.end;
    for (const auto& [role, layer, facts] : dispatches) {
      json details = {
          {"section", section}, {"op", facts.op}, {"variant", facts.variant}, {"call", facts.call}};
      if (layer) details["layer"] = *layer;
      events.push_back(span(kDevice, role, origin + facts.start, origin + facts.end, details));
    }
  }
  std::ofstream file(path, std::ios::binary);
  file << json{{"traceEvents", std::move(events)}}.dump(-1, ' ', false, json::error_handler_t::replace)
       << '\n';
  file.close();
  if (!file) throw Error(Outcome::kFailed, fmt::format("cannot write {}", path));
}

}  // namespace kiln::bench
