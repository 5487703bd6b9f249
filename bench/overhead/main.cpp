// kiln_overhead: the host's time to record a decoder's step on a borrowed device, and to plan a known shape.
#include <CLI/CLI.hpp>

#include <algorithm>
#include <map>

#include "bench/overhead/layer.h"
#include "bench/overhead/meters.h"
#include "bench/support/error.h"

namespace kiln::bench {
namespace {

constexpr uint32_t kLayers = 28;
// Enough plans at a time to dwarf reading the clock.
constexpr uint32_t kTimedPlans = 16;

struct Options {
  std::string device = "0";
  kiln_path path = KILN_PATH_AUTO;
  uint32_t rows = 1;
  uint32_t repeats = 1000;
};

// The median and the least, in microseconds.
std::string summary(std::vector<double> seconds) {
  std::ranges::sort(seconds);
  return fmt::format("{:7.3f} ({:.3f})", seconds[seconds.size() / 2] * 1e6, seconds.front() * 1e6);
}

void expect(bool holds, const std::string& failure) {
  if (!holds) throw Error(Outcome::kFailed, failure);
}

// Returns its dispatches.
size_t record_step(const Layer& layer, kiln_program* program, VkCommandBuffer commands) {
  check(kiln_program_reset(program));
  for (uint32_t i = 0; i < kLayers; ++i) {
    for (const Layer::Call& call : layer.calls()) check(call.record(program));
  }
  kiln_vulkan_cursor cursor = {.budget = UINT64_MAX};
  check(kiln_vulkan_record(program, commands, &cursor));
  return cursor.next;
}

std::string time_recording(const VulkanApp& app, bool is_silent, const Options& options) {
  // The probe needs a driver that listens, so its results come by way of a cache.
  ContextHandle context = borrow(app.lent());
  if (is_silent) {
    void* data = nullptr;
    size_t size = 0;
    check(kiln_cache_export(context.get(), &data, &size));
    const std::shared_ptr<void> cache(data, kiln_cache_free);
    kiln_vulkan_device silent = app.lent();
    silent.gpu.get_instance_proc_addr = silent_loader();
    silent.queue = VK_NULL_HANDLE;
    context = borrow(silent, {.cache_data = data, .cache_size = size});
  }
  const Layer layer(app, context.get(), options.rows, options.path);
  ProgramHandle program;
  check(kiln_program_create(context.get(), out(program)));
  vulkan::Commands commands(app.device());

  std::vector<double> seconds;
  for (uint32_t repeat = 0; repeat <= options.repeats; ++repeat) {
    commands.begin(vulkan::kKernels);
    const uint64_t allocations = thread_allocations();
    const uint64_t silenced = silenced_dispatches();
    const double start = thread_seconds();
    const size_t dispatches = record_step(layer, program.get(), commands.handle());
    const double taken = thread_seconds() - start;
    const uint64_t allocated = thread_allocations() - allocations;
    commands.end();
    // The first step grows the program.
    if (repeat == 0) continue;
    seconds.push_back(taken / static_cast<double>(dispatches));
    if (!is_silent) continue;
    expect(silenced_dispatches() - silenced == dispatches, "the driver did not get every dispatch");
    expect(allocated == 0, fmt::format("a steady step made {} allocations", allocated));
  }
  return summary(seconds);
}

void time_planning(const VulkanApp& app, const Options& options) {
  const ContextHandle context = borrow(app.lent());
  const Layer layer(app, context.get(), options.rows, options.path);
  fmt::print("\n{:<34}{}\n", "planning a known shape", "a plan");
  for (const Layer::Call& call : layer.calls()) {
    std::vector<double> seconds(options.repeats);
    for (double& taken : seconds) {
      const double start = thread_seconds();
      for (uint32_t i = 0; i < kTimedPlans; ++i) call.make_plan();
      taken = (thread_seconds() - start) / kTimedPlans;
    }
    const char* path = kiln_path_name(kiln_plan_describe(call.make_plan().get())->path);
    fmt::print("  {:<18}{:<12}{}\n", call.role, path, summary(seconds));
  }
}

std::string device_name(const Options& options) {
  const kiln_context_options chosen = {.device = options.device.c_str()};
  ContextHandle context;
  check(kiln_context_create(&chosen, out(context)));
  return kiln_context_device(context.get())->name;
}

void run(const Options& options) {
  const std::string name = device_name(options);
  fmt::print("{}, borrowed; {} layers of qwen3-0.6b; rows: {}\n", name, kLayers, options.rows);
  fmt::print("Microseconds of thread CPU time: the median (and the least) of {} repeats\n\n",
             options.repeats);
  fmt::print("{:<34}{:<20}{}\n", "recording a dispatch", "Kiln's own", "with the driver's");
  for (const char* dropped : {"", VK_KHR_PUSH_DESCRIPTOR_EXTENSION_NAME}) {
    const VulkanApp app({.device = name, .dropped_extension = dropped});
    const std::string own = time_recording(app, true, options);
    fmt::print("  {:<30}{:<20}{}\n",
               app.device().pushes_descriptors() ? "push descriptors" : "descriptor sets", own,
               time_recording(app, false, options));
  }
  time_planning(VulkanApp({.device = name}), options);
}

int run_command(int argc, char** argv) {
  Options options;
  CLI::App command("Times recording and planning on the host. Fails if steady recording allocates.");
  command.add_option("--device", options.device, "A device's index or part of its name");
  std::map<std::string, kiln_path> paths;
  for (const kiln_path path : {KILN_PATH_COOPMAT, KILN_PATH_SUBGROUP, KILN_PATH_NOSUBGROUP})
    paths[kiln_path_name(path)] = path;
  command
      .add_option_function<std::string>(
          "--path", [&](const std::string& name) { options.path = paths.at(name); }, "Forces a path")
      ->check(CLI::IsMember(paths));
  command.add_option("--rows", options.rows, "Tokens in the step")->check(CLI::Range(1, 4096));
  command.add_option("--repeats", options.repeats, "Timings of each figure")->check(CLI::Range(1, 1000000));
  try {
    command.parse(argc, argv);
  } catch (const CLI::ParseError& error) {
    return static_cast<int>(command.exit(error) == 0 ? Outcome::kPassed : Outcome::kInvalid);
  }
  run(options);
  return 0;
}

}  // namespace
}  // namespace kiln::bench

int main(int argc, char** argv) try { return kiln::bench::run_command(argc, argv); } catch (...) {
  const kiln::bench::Error error = kiln::bench::current_error();
  fmt::print(stderr, "kiln_overhead: {}\n", error.what());
  return static_cast<int>(error.outcome());
}
