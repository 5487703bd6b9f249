// A checked attention description, and the kernel arguments that every path shares.
#pragma once

#include "dispatchers/op_plan.h"
#include "kiln/attention.h"

namespace kiln::attention {

// In the order of kiln_attention_views.
enum OperandIndex : uint8_t { kQ, kK, kV, kMask, kKvLen, kQOffset, kSinks, kY };

struct Problem {
  // Throws if `description` breaks a rule.
  explicit Problem(const kiln_attention_desc& description);

  uint32_t group() const { return desc.heads / desc.kv_heads; }
  // Of one KV head of one sequence: a row is (query, head of the group).
  uint32_t rows() const { return desc.queries * group(); }
  uint32_t value_quads() const { return divide_up(desc.value_size, 4); }
  // The most keys that any `tile_rows` neighbouring rows can see.
  uint32_t visible_keys(uint32_t tile_rows) const;

  shaders::ResultPart result_part(uint32_t splits) const;
  shaders::TilePart tile_part(pack::BufferRef partials) const;

  kiln_attention_desc desc;  // With its defaults filled in.
  OpPlan outline;
};

}  // namespace kiln::attention
