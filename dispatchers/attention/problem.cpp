#include "dispatchers/attention/problem.h"

#include <algorithm>
#include <cmath>

#include "dispatchers/error.h"

namespace kiln::attention {
namespace {

constexpr uint32_t kMaxHeadSize = 512;

kiln_attention_desc with_defaults(kiln_attention_desc desc) {
  if (desc.value_size == 0) desc.value_size = desc.head_size;
  if (desc.y_type == KILN_TYPE_NONE) desc.y_type = desc.q_type;
  if (desc.scale == 0) desc.scale = static_cast<float>(1 / std::sqrt(desc.head_size));
  return desc;
}

void check(const kiln_attention_desc& desc) {
  require_dimension("q: batch", desc.batch);
  require_dimension("q: queries", desc.queries);
  require_dimension("q: heads", desc.heads);
  require_dimension("q: head_size", desc.head_size, kMaxHeadSize);
  require_dimension("k: keys", desc.keys);
  require_dimension("k: kv_heads", desc.kv_heads);
  require_dimension("v: value_size", desc.value_size, kMaxHeadSize);
  require(desc.heads % desc.kv_heads == 0, "k: kv_heads ({}) must divide q's heads ({})", desc.kv_heads,
          desc.heads);
  require_float_type("q_type", desc.q_type);
  require_float_type("k_type", desc.k_type);
  require_float_type("v_type", desc.v_type);
  require_float_type("y_type", desc.y_type);
  require_optional_type("mask_type", desc.mask_type);
  require_optional_type("sinks_type", desc.sinks_type);
  require(std::isfinite(desc.scale), "scale must be finite, not {}", desc.scale);
  require(std::isfinite(desc.softcap) && desc.softcap >= 0, "softcap must be finite and not negative, not {}",
          desc.softcap);
}

uint32_t mask_heads(const kiln_attention_desc& desc) { return desc.mask_per_head ? desc.heads : 1; }

}  // namespace

Problem::Problem(const kiln_attention_desc& description) : desc(with_defaults(description)) {
  check(desc);
  const auto tensor = [&](const char* name, uint32_t length, uint32_t heads, uint32_t size, kiln_type type) {
    return Operand{name, checked_size(name, {desc.batch, length, heads, size, element_size(type)})};
  };
  const uint64_t lengths_size = desc.batch * sizeof(int32_t);
  outline.op = "attention";
  outline.operands = {
      tensor("q", desc.queries, desc.heads, desc.head_size, desc.q_type),
      tensor("k", desc.keys, desc.kv_heads, desc.head_size, desc.k_type),
      tensor("v", desc.keys, desc.kv_heads, desc.value_size, desc.v_type),
      {"mask", checked_size("mask", {element_size(desc.mask_type), desc.mask_per_sequence ? desc.batch : 1,
                                     mask_heads(desc), desc.queries, desc.keys})},
      {"kv_len", desc.has_kv_len ? lengths_size : 0},
      {"q_offset", desc.has_q_offset ? lengths_size : 0},
      {"sinks", uint64_t{desc.heads} * element_size(desc.sinks_type)},
      tensor("y", desc.queries, desc.heads, desc.value_size, desc.y_type),
      kScratchOperand,
  };
  outline.operands[kY].written = true;
}

uint32_t Problem::visible_keys(uint32_t tile_rows) const {
  if (desc.window == 0 || !desc.causal) return desc.keys;
  return std::min(std::min(desc.window, desc.keys) + tile_rows / group(), desc.keys);
}

shaders::ResultPart Problem::result_part(uint32_t splits) const {
  return {.sinks = outline.whole(kSinks),
          .y = outline.whole(kY),
          .heads = desc.heads,
          .splits = splits,
          .value_size = desc.value_size,
          .sinks_type = desc.sinks_type,
          .y_type = desc.y_type,
          .natural_scores = desc.mask_type != KILN_TYPE_NONE};
}

shaders::TilePart Problem::tile_part(pack::BufferRef partials) const {
  const uint32_t one_mask = desc.mask_type == KILN_TYPE_NONE ? 0 : desc.queries * desc.keys;
  return {.q = outline.whole(kQ),
          .k = outline.whole(kK),
          .v = outline.whole(kV),
          .mask = outline.whole(kMask),
          .kv_len = outline.whole(kKvLen),
          .q_offset = outline.whole(kQOffset),
          .partials = partials,
          .queries = desc.queries,
          .keys = desc.keys,
          .kv_heads = desc.kv_heads,
          .mask_sequence_stride = desc.mask_per_sequence ? mask_heads(desc) * one_mask : 0,
          .mask_head_stride = desc.mask_per_head ? one_mask : 0,
          .causal = desc.causal ? 1u : 0u,
          .window = desc.window == 0 ? UINT32_MAX : desc.window,
          .scale = desc.scale,
          .softcap = desc.softcap,
          .head_size = desc.head_size,
          .group = group(),
          .q_type = desc.q_type,
          .k_type = desc.k_type,
          .v_type = desc.v_type,
          .mask_type = desc.mask_type,
          .has_kv_len = desc.has_kv_len,
          .has_q_offset = desc.has_q_offset,
          .has_softcap = desc.softcap != 0,
          .split = partials.size != 0};
}

}  // namespace kiln::attention
