// A checked attention description, and the kernel arguments that every path shares.
#pragma once

#include "dispatchers/op_plan.h"
#include "kiln/attention.h"

namespace kiln::attention {

// In the order of kiln_attention_views.
enum OperandIndex : uint8_t {
  kQ,
  kK,
  kV,
  kMask,
  kKvLen,
  kQOffset,
  kSinks,
  kBlockTable,
  kQGamma,
  kKGamma,
  kCos,
  kSin,
  kY
};

struct Problem {
  // Throws if `description` breaks a rule.
  explicit Problem(const kiln_attention_desc& description);

  uint32_t group() const { return desc.heads / desc.kv_heads; }
  // Of one KV head of one sequence: a row is (query, head of the group).
  uint32_t rows() const { return desc.queries * group(); }
  uint32_t value_quads() const { return divide_up(desc.value_size, 4); }
  // The most keys that any `tile_rows` neighbouring rows can see.
  uint32_t visible_keys(uint32_t tile_rows) const;

  shaders::HeadsPart heads_part() const { return {.heads = desc.heads, .value_size = desc.value_size}; }
  shaders::ResultPart result_part(uint32_t splits, uint32_t joined_splits) const;
  shaders::CachePart cache_part() const;
  // These two take the new tokens from q.
  shaders::TokensPart tokens_part() const;
  shaders::RotationPart rotation_part() const;
  // For a kernel that neither splits nor appends.
  shaders::TilePart tile_part() const;

  kiln_attention_desc desc;  // With its defaults filled in.
  OpPlan outline;
};

}  // namespace kiln::attention
