// All that a GPU API must provide. A backend runs lists of dispatches, and knows nothing of ops.
// Every call may come from any thread, and reports failure by throwing Error.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "dispatchers/device_facts.h"
#include "host/statistics.h"
#include "makeshader/pack/kernel_call.h"

namespace kiln {

// The base of every object that a backend owns. None may outlive its Backend.
class BackendObject {
 public:
  BackendObject() = default;
  BackendObject(const BackendObject&) = delete;
  BackendObject& operator=(const BackendObject&) = delete;
  virtual ~BackendObject() = default;
};

// Device-local bytes. Copies and runs happen in the order of the calls, and a write need not wait for its
// turn.
class Memory : public BackendObject {
 public:
  virtual void write(uint64_t offset, std::span<const std::byte> bytes) = 0;
  virtual void read(uint64_t offset, std::span<std::byte> bytes) = 0;
  // As kiln_buffer_map.
  virtual std::byte* map() = 0;
};

// A kernel compiled for one set of constants.
class Pipeline : public BackendObject {};

struct Range {
  const Memory* memory = nullptr;
  uint64_t offset = 0;
  uint64_t size = 0;

  bool operator==(const Range&) const = default;
};

// A dispatch whose grid is within the device's limits.
struct BoundDispatch {
  const Pipeline* pipeline = nullptr;
  const pack::VariantInfo* variant = nullptr;
  uint32_t binding_count = 0;
  uint32_t parameter_count = 0;
  std::array<Range, pack::kMaxBuffers> binding_slots;
  std::array<uint32_t, pack::kMaxPushConstantBytes / 4> parameter_slots{};  // From first_group_x on.
  std::array<uint32_t, 3> workgroups{};
  uint64_t cost = 0;            // As in kiln_program_dispatch.
  bool continues_grid = false;  // It is a further part of the dispatch before it.
  bool has_barrier = false;     // It must wait for all earlier dispatches, and see what they wrote.
  bool counts = false;          // It binds the script's counters.

  std::span<const Range> bindings() const { return {binding_slots.data(), binding_count}; }
  std::span<const uint32_t> parameters() const { return {parameter_slots.data(), parameter_count}; }
};

struct Download {
  Range source;
  std::byte* destination = nullptr;
};

// A place in a script, and the cost of the submission that has reached it.
struct Progress {
  size_t next = 0;
  uint64_t spent = 0;
};

// What one run does, after all that was submitted before it.
struct Script {
  std::vector<BoundDispatch> dispatches;
  std::vector<Download> downloads;  // After the last dispatch.
  Range counters;                   // Only in the caller's commands does the backend zero them.
  uint64_t work_budget = 0;
  bool is_timed = false;

  // Takes the dispatches that fit the budget. An empty submission takes one whatever it costs.
  Progress advance(Progress at, uint64_t budget) const {
    for (; at.next < dispatches.size(); ++at.next) {
      const uint64_t cost = dispatches[at.next].cost;
      if (at.spent != 0 && (at.spent > budget || cost > budget - at.spent)) break;
      at.spent += cost;
    }
    return at;
  }
};

// Writes one growing script into commands of the GPU API, a piece at a time.
class Encoder : public BackendObject {
 public:
  // If it throws, `commands` is untouched.
  virtual void encode(const Script& script, size_t first, size_t end, void* commands) = 0;
  // Starts on a new script, and keeps its memory. The old one's commands must not run again.
  virtual void rewind() noexcept = 0;
};

// A script ready to run. One thread at a time calls `submit` and `wait` in turn. Destroying it waits too.
class Sequence : public BackendObject {
 public:
  virtual void submit() = 0;
  // Also fills the downloads' destinations.
  virtual void wait() = 0;
  // The device's seconds from the start of the latest run; empty unless the script is timed.
  virtual std::span<const double> dispatch_ends() const = 0;
};

struct DeviceDescription {
  std::string name;
  std::string driver;
  const char* kind = "";  // As in kiln_device_info.
  DeviceFacts facts;      // Without `fragments`, which the context probes.
  bool has_clock = false;
  bool has_queue = true;  // A borrowed device may come without one, and then runs nothing itself.
  bool has_unified_memory = false;
};

class Compiler;
class CounterPool;

// One open device.
class Backend : public BackendObject {
 public:
  virtual std::unique_ptr<Memory> allocate(uint64_t size) = 0;
  virtual Compiler& compiler() = 0;
  virtual CounterPool& counters() = 0;
  // Throws, naming `action`, if the device is borrowed and so runs nothing itself.
  virtual void require_queue(const char* action) const = 0;
  virtual std::unique_ptr<Sequence> record(const Script& script) = 0;
  // For the caller's commands. Null unless the device is borrowed.
  virtual std::unique_ptr<Encoder> make_encoder() = 0;
};

// One GPU API and the devices that it can open, best first.
class Platform : public BackendObject {
 public:
  virtual std::vector<DeviceDescription> devices() const = 0;
  // `statistics` outlives the backend.
  virtual std::unique_ptr<Backend> open(uint32_t index, Statistics& statistics) const = 0;
};

}  // namespace kiln
