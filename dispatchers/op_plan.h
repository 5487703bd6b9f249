// What a planner makes: a list of dispatches over an op's operands, for any backend to run.
#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "dispatchers/choices.h"
#include "dispatchers/device_facts.h"
#include "dispatchers/rules.h"
#include "makeshader/pack/kernel_call.h"

namespace kiln {

// Indexes of the arrays that kiln_path indexes.
inline constexpr size_t kPathCount = 4;
inline constexpr std::array kPathsFastestFirst = {KILN_PATH_COOPMAT, KILN_PATH_SUBGROUP,
                                                  KILN_PATH_NOSUBGROUP};

// NULL for a value that is no path.
const char* path_name(kiln_path path);

struct Operand {
  const char* name = "";
  uint64_t size = 0;  // Bytes; 0 where an optional tensor is absent.
  bool written = false;
  // An input that may be the very same bytes as this output.
  std::optional<uint32_t> in_place_of;
  bool is_scratch = false;
};

inline constexpr Operand kScratchOperand = {.name = "scratch", .written = true, .is_scratch = true};

// Words that are zero before and after every dispatch, for its workgroups to count with. They are no op's
// operand: each program has its own.
inline constexpr uint32_t kCounterCount = 256;
inline constexpr pack::BufferRef kCounters = {.operand = pack::BufferRef::kAbsent - 1,
                                              .size = uint64_t{kCounterCount} * 4};

struct Dispatch {
  pack::KernelCall call;
  std::array<uint32_t, 3> workgroups = {1, 1, 1};
  uint32_t shared_memory = 0;  // Bytes, where tile choices decide it.
};

struct OpPlan {
  const char* op = "";
  // In the order of the op's views. An op's last operand is its scratch.
  std::vector<Operand> operands;
  // Each sees what the earlier ones wrote.
  std::vector<Dispatch> dispatches;
  kiln_path path = KILN_PATH_AUTO;
  std::array<std::string, kPathCount> path_reasons;
  std::vector<kiln_named_value> choices;

  pack::BufferRef whole(uint32_t operand) const;
  pack::BufferRef reserve_scratch(uint64_t size);
};

// An op's side of choose_path.
struct PathPlanner {
  // Why this description should not take `path` unless it is forced; empty if it may.
  std::function<std::string(kiln_path path)> drawback;
  // Adds the dispatches of plan.path. Throws KILN_UNSUPPORTED if that path cannot serve.
  std::function<void(OpPlan& plan, Choices& choices)> dispatch;
};

// Completes `outline`, which has only its op and operands, on the fastest path that serves.
OpPlan choose_path(const OpPlan& outline, const PathPlanner& planner, const DeviceFacts& device,
                   const kiln_plan_options& options);

// The variant of a portable kernel for `path`.
template <class Kernel>
pack::KernelCall portable_call(const Kernel& kernel, kiln_path path) {
  return kernel.call(path == KILN_PATH_NOSUBGROUP ? Kernel::Variant::nosubgroup : Kernel::Variant::subgroup);
}

// Bytes of shared memory in shaders/common/reduce.h.
constexpr uint32_t reduce_memory(uint32_t workgroup_size) { return workgroup_size * 16; }
// Bytes of shared memory in one copy of a tile in shaders/common/staging.h.
constexpr uint32_t stage_memory(uint32_t rows, uint32_t octets) { return rows * (octets + 1) * 16; }

}  // namespace kiln
