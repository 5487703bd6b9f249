// One step of a decoder, as calls of Kiln's ops.
#pragma once

#include <compare>
#include <functional>
#include <optional>
#include <vector>

#include "bench/llm/device_weights.h"
#include "bench/ops/plan_request.h"

namespace kiln::bench {

enum class StepKind {
  kGreedy,     // From tokens to the last one's logits, and the next token in place of the first.
  kAllLogits,  // From tokens to the logits of each.
  kBare        // From embedded rows to the last one's logits.
};

struct StepShape {
  StepKind kind = StepKind::kGreedy;
  uint32_t tokens = 1;

  auto operator<=>(const StepShape&) const = default;
};

// All that steps read and write besides weights and scratch.
struct StepMemory {
  struct Cache {
    kiln_view keys{};
    kiln_view values{};
  };

  uint32_t capacity = 0;
  kiln_type kv_type = KILN_TYPE_F16;
  std::vector<Cache> caches = {};  // One a layer.
  kiln_view cos{}, sin{};
  kiln_view length{}, tokens{};                // int32. The length includes the step's tokens.
  kiln_view embedded{}, residual{}, logits{};  // f32
  kiln_view qkv{}, attended{}, gated{};        // f16
};

struct Call {
  // Calls with equal keys can share a plan.
  struct Key {
    std::string role;
    uint32_t rows = 0;
    uint32_t window = 0;

    auto operator<=>(const Key&) const = default;
  };

  Key key;
  std::optional<uint32_t> layer;
  PlanRequest plan;
  std::function<kiln_status(kiln_program*, const kiln_plan*, kiln_view scratch)> record;
};

std::vector<Call> calls_of_step(const DeviceWeights& weights, const StepMemory& memory, StepShape shape);

}  // namespace kiln::bench
