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
#include "makeshader/pack/kernel_call.h"
#include "makeshader/pack/reader.h"

namespace kiln {

// The base of every object that a backend owns. None may outlive its Backend.
class BackendObject {
 public:
  BackendObject() = default;
  BackendObject(const BackendObject&) = delete;
  BackendObject& operator=(const BackendObject&) = delete;
  virtual ~BackendObject() = default;
};

// Device-local bytes. Both copies are complete when they return.
class Memory : public BackendObject {
 public:
  virtual void write(uint64_t offset, std::span<const std::byte> bytes) = 0;
  virtual void read(uint64_t offset, std::span<std::byte> bytes) = 0;
};

// A kernel compiled for one set of constants.
class Pipeline : public BackendObject {};

struct Binding {
  const Memory* memory = nullptr;  // Null for a buffer that the kernel will not touch.
  uint64_t offset = 0;
  uint64_t size = 0;
};

// A dispatch whose grid is within the device's limits.
struct BoundDispatch {
  const Pipeline* pipeline = nullptr;
  std::vector<Binding> bindings;
  std::vector<uint32_t> parameters;  // From first_group_x on.
  std::array<uint32_t, 3> workgroups{};
};

// Dispatches ready to submit. Each sees what all earlier work wrote.
class Sequence : public BackendObject {
 public:
  // Submits and waits. One thread at a time.
  virtual void run() = 0;
};

struct DeviceDescription {
  std::string name;
  std::string driver;
  const char* kind = "";  // As in kiln_device_info.
  DeviceFacts facts;      // Without `fragments`, which the context probes.
};

// One open device.
class Backend : public BackendObject {
 public:
  virtual std::unique_ptr<Memory> allocate(uint64_t size) = 0;
  // Takes the backend's kind of code from `pack`. Only the call's variant, constants and counts matter.
  virtual std::unique_ptr<Pipeline> compile(const pack::Reader& pack, const pack::KernelCall& call) = 0;
  virtual std::unique_ptr<Sequence> record(std::span<const BoundDispatch> dispatches) = 0;
};

// One GPU API and the devices that it can open, best first.
class Platform : public BackendObject {
 public:
  virtual std::vector<DeviceDescription> devices() const = 0;
  virtual std::unique_ptr<Backend> open(uint32_t index) const = 0;
};

}  // namespace kiln
