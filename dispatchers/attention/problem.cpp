#include "dispatchers/attention/problem.h"

#include <algorithm>
#include <cmath>

#include "dispatchers/error.h"
#include "dispatchers/kv_cache/cache.h"
#include "dispatchers/rope/rotation.h"

namespace kiln::attention {
namespace {

kiln_attention_desc with_defaults(kiln_attention_desc desc) {
  if (desc.value_size == 0) desc.value_size = desc.head_size;
  desc.y_type = type_or(desc.y_type, desc.q_type);
  if (desc.rotation.pairs == 0) desc.rotation = {};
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
  require_float_type("y_type", desc.y_type);
  require_optional_type("mask_type", desc.mask_type);
  require_optional_type("sinks_type", desc.sinks_type);
  require(std::isfinite(desc.scale), "scale must be finite, not {}", desc.scale);
  require_not_negative("softcap", desc.softcap);
}

void check_appending(const kiln_attention_desc& desc) {
  require(desc.appends || (desc.qk_gamma_type == KILN_TYPE_NONE && desc.rotation.pairs == 0),
          "qk_gamma_type and rotation need `appends`");
  if (!desc.appends) return;
  require(!desc.has_q_offset, "`appends` rules out q_offset");
  require(desc.head_size % 8 == 0 && desc.value_size % 8 == 0,
          "`appends` needs head_size ({}) and value_size ({}) to be multiples of 8", desc.head_size,
          desc.value_size);
  require_optional_type("qk_gamma_type", desc.qk_gamma_type);
  require_not_negative("qk_eps", desc.qk_eps);
  if (desc.rotation.pairs != 0) rope::check(desc.rotation, desc.head_size);
}

uint32_t mask_heads(const kiln_attention_desc& desc) { return desc.mask_per_head ? desc.heads : 1; }

}  // namespace

Problem::Problem(const kiln_attention_desc& description) : desc(with_defaults(description)) {
  check(desc);
  check_appending(desc);
  const kv_cache::Shape shape = {desc.batch, desc.keys, desc.kv_heads, desc.paging};
  const uint64_t new_values = desc.appends ? uint64_t{desc.kv_heads} * (desc.head_size + desc.value_size) : 0;
  outline = outline_of(
      "attention",
      {
          input("q", desc.q_type,
                {desc.batch, desc.queries, uint64_t{desc.heads} * desc.head_size + new_values}),
          shape.cache("k", desc.k_type, desc.head_size),
          shape.cache("v", desc.v_type, desc.value_size),
          input("mask", desc.mask_type,
                {desc.mask_per_sequence ? desc.batch : 1, mask_heads(desc), desc.queries, desc.keys}),
          input("kv_len", KILN_TYPE_F32, {desc.has_kv_len ? desc.batch : 0}),
          input("q_offset", KILN_TYPE_F32, {desc.has_q_offset ? desc.batch : 0}),
          input("sinks", desc.sinks_type, {desc.heads}),
          shape.block_table(),
          input("q_gamma", desc.qk_gamma_type, {desc.head_size}),
          input("k_gamma", desc.qk_gamma_type, {desc.head_size}),
          rope::table("cos", desc.rotation),
          rope::table("sin", desc.rotation),
          output("y", desc.y_type, {desc.batch, desc.queries, desc.heads, desc.value_size}),
      });
  outline.operands[kK].written = outline.operands[kV].written = desc.appends;
}

uint32_t Problem::visible_keys(uint32_t tile_rows) const {
  if (desc.window == 0 || !desc.causal) return desc.keys;
  return std::min(std::min(desc.window, desc.keys) + tile_rows / group(), desc.keys);
}

shaders::ResultPart Problem::result_part(uint32_t splits, uint32_t joined_splits) const {
  return {.sinks = outline.whole(kSinks),
          .y = outline.whole(kY),
          .splits = splits,
          .sinks_type = desc.sinks_type,
          .y_type = desc.y_type,
          .natural_scores = desc.mask_type != KILN_TYPE_NONE,
          .joined_splits = joined_splits};
}

shaders::CachePart Problem::cache_part() const {
  return {.k = outline.whole(kK),
          .v = outline.whole(kV),
          .kv_len = outline.whole(kKvLen),
          .block_table = outline.whole(kBlockTable),
          .keys = desc.keys,
          .kv_heads = desc.kv_heads,
          .blocks = desc.paging.blocks,
          .head_size = desc.head_size,
          .k_type = desc.k_type,
          .v_type = desc.v_type,
          .has_kv_len = desc.has_kv_len,
          .block_keys = desc.paging.block_keys};
}

shaders::TokensPart Problem::tokens_part() const {
  return {.q = outline.whole(kQ),
          .q_gamma = outline.whole(kQGamma),
          .k_gamma = outline.whole(kKGamma),
          .batch = desc.batch,
          .queries = desc.queries,
          .qk_root_eps = std::sqrt(desc.qk_eps),
          .q_type = desc.q_type,
          .qk_gamma_type = desc.qk_gamma_type,
          .head_lanes = kv_cache::head_lanes(std::max(desc.head_size, desc.value_size))};
}

shaders::RotationPart Problem::rotation_part() const {
  return rope::rotation_part(desc.rotation, outline.whole(kCos), outline.whole(kSin));
}

shaders::TilePart Problem::tile_part() const {
  const uint32_t one_mask = desc.mask_type == KILN_TYPE_NONE ? 0 : desc.queries * desc.keys;
  return {.mask = outline.whole(kMask),
          .q_offset = outline.whole(kQOffset),
          .mask_sequence_stride = desc.mask_per_sequence ? mask_heads(desc) * one_mask : 0,
          .mask_head_stride = desc.mask_per_head ? one_mask : 0,
          .causal = desc.causal ? 1u : 0u,
          .window = desc.window == 0 ? UINT32_MAX : desc.window,
          .scale = desc.scale,
          .softcap = desc.softcap,
          .group = group(),
          .mask_type = desc.mask_type,
          .has_q_offset = desc.has_q_offset,
          .has_softcap = desc.softcap != 0};
}

}  // namespace kiln::attention
