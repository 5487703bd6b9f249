#include "host/probe.h"

#include <cstring>

#include "dispatchers/error.h"
#include "host/program.h"

namespace kiln {
namespace {

struct Probe {
  MatrixShape shape;
  OpPlan plan;
  uint64_t id = 0;
  std::optional<std::string> report = {};

  const pack::KernelCall& call() const { return plan.dispatches[0].call; }
  uint64_t report_size() const { return plan.operands[0].size; }
};

std::vector<Probe> list_probes(Context& context) {
  const DeviceFacts& device = context.facts();
  std::vector<Probe> probes;
  for (const MatrixShape& shape : device.matrix_shapes) {
    if (!shape.suits(device.subgroup_size)) continue;
    Probe probe{shape, plan_fragment_probe(shape, device.subgroup_size)};
    // The call's constants hold the shape and the subgroup size. How buffers are bound moves no cell, so
    // a borrowed device can use the report of one that Kiln opened.
    probe.id = cache_id(probe.call(), device.features);
    probe.report = context.cache().find_probe(probe.id);
    if (probe.report && probe.report->size() != probe.report_size()) probe.report.reset();
    probes.push_back(std::move(probe));
  }
  return probes;
}

// Empty if the driver compiled it.
std::string compile_failure(Context& context, const Probe& probe) {
  try {
    context.pipeline(probe.call());
    return {};
  } catch (const Error& error) {
    if (error.status() == KILN_OUT_OF_MEMORY) throw;
    return error.what();
  }
}

std::string run(const std::shared_ptr<Context>& context, const Probe& probe) {
  const Plan plan(context, probe.plan);
  const auto buffer = std::make_shared<Buffer>(context, probe.report_size());
  // The probe leaves the words past a lane's elements alone, and they must not carry old memory to a file.
  std::string report(probe.report_size(), '\0');
  buffer->write(0, std::as_bytes(std::span(report)));
  const View view{buffer.get()};
  Program program(context);
  program.record(plan, {&view, 1});
  program.run();
  buffer->read(0, std::as_writable_bytes(std::span(report)));
  return report;
}

// Fills in the reports that the cache lacked, or says why it cannot.
std::string run_missing(const std::shared_ptr<Context>& context, std::vector<Probe>& probes) {
  std::vector<pack::KernelCall> calls;
  for (const Probe& probe : probes) {
    if (!probe.report) calls.push_back(probe.call());
  }
  if (calls.empty()) return {};
  if (!context->device().has_queue) return "the matrices are not probed, which takes a queue or a cache";
  context->pipelines().compile_all(calls, 0);

  std::string obstacle;
  for (Probe& probe : probes) {
    if (probe.report) continue;
    if (std::string failure = compile_failure(*context, probe); !failure.empty()) {
      obstacle = std::move(failure);
      continue;
    }
    probe.report = run(context, probe);
    context->cache().add_probe(probe.id, *probe.report);
  }
  return obstacle;
}

}  // namespace

ProbeResult probe_fragments(const std::shared_ptr<Context>& context) {
  if (!context->facts().probe_obstacle().empty()) return {};
  std::vector<Probe> probes = list_probes(*context);
  ProbeResult result{.obstacle = run_missing(context, probes)};
  for (const Probe& probe : probes) {
    if (!probe.report) continue;
    std::vector<uint32_t> words(probe.report->size() / sizeof(uint32_t));
    std::memcpy(words.data(), probe.report->data(), probe.report->size());
    if (const auto layout = read_fragment_probe(probe.shape, context->facts().subgroup_size, words))
      result.layouts.push_back(*layout);
  }
  return result;
}

}  // namespace kiln
