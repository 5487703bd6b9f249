#include "dispatchers/attention/problem.h"

#include <algorithm>
#include <cmath>

#include "dispatchers/error.h"
#include "dispatchers/kv_cache/cache.h"
#include "dispatchers/rope/rotation.h"

namespace kiln::attention {
namespace {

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

kv_cache::Shape cache_shape(const kiln_attention_desc& desc) {
  return {desc.batch, desc.keys, desc.kv_heads, desc.paging};
}

}  // namespace

kiln_attention_desc checked_description(kiln_attention_desc desc) {
  if (desc.value_size == 0) desc.value_size = desc.head_size;
  desc.y_type = type_or(desc.y_type, desc.q_type);
  if (desc.rotation.pairs == 0) desc.rotation = {};
  if (desc.scale == 0) desc.scale = static_cast<float>(1 / std::sqrt(desc.head_size));
  check(desc);
  check_appending(desc);
  return desc;
}

OpPlan outline_of(const kiln_attention_desc& desc, const kiln_plan_options& options) {
  const kv_cache::Shape shape = cache_shape(desc);
  const uint64_t new_values = desc.appends ? uint64_t{desc.kv_heads} * (desc.head_size + desc.value_size) : 0;
  OpPlan outline = kiln::outline_of(
      "attention",
      {
          input("q", desc.q_type,
                {desc.batch, desc.queries, uint64_t{desc.heads} * desc.head_size + new_values}),
          shape.cache("k", desc.k_type, desc.head_size),
          shape.cache("v", desc.v_type, desc.value_size),
          input("mask", desc.mask_type,
                {desc.mask_per_sequence ? desc.batch : 1, mask_heads(desc), desc.queries, desc.keys}),
          integers("kv_len", desc.has_kv_len ? desc.batch : 0),
          integers("q_offset", desc.has_q_offset ? desc.batch : 0),
          input("sinks", desc.sinks_type, {desc.heads}),
          shape.block_table(),
          input("q_gamma", desc.qk_gamma_type, {desc.head_size}),
          input("k_gamma", desc.qk_gamma_type, {desc.head_size}),
          rope::table("cos", desc.rotation),
          rope::table("sin", desc.rotation),
          output("y", desc.y_type, {desc.batch, desc.queries, uint64_t{desc.heads} * desc.value_size}),
      },
      options);
  outline.operands[kK].written = outline.operands[kV].written = desc.appends;
  return outline;
}

Problem::Problem(const kiln_attention_desc& checked, const OpPlan& outline) : desc(checked) {
  outline.fill(ranges);
  cache = cache_shape(desc).complete({.k = ranges[kK],
                                      .v = ranges[kV],
                                      .kv_len = ranges[kKvLen],
                                      .block_table = ranges[kBlockTable],
                                      .head_size = desc.head_size,
                                      .k_type = desc.k_type,
                                      .v_type = desc.v_type});
}

Problem Problem::of_sequences(const Slice& sequences) const {
  Problem part = *this;
  part.desc.batch = sequences.count;
  for (const OperandIndex operand : {kQ, kQOffset, kY}) part.ranges[operand] = sequences.of(ranges[operand]);
  if (desc.mask_per_sequence) part.ranges[kMask] = sequences.of(ranges[kMask]);
  part.cache = kv_cache::of_sequences(cache, sequences);
  return part;
}

Problem Problem::of_head(uint32_t head) const {
  Problem part = *this;
  const Slice own = {head, 1, desc.heads};
  const Slice shared = {head / group(), 1, desc.kv_heads};
  part.desc.heads = part.desc.kv_heads = part.cache.kv_heads = 1;
  for (const OperandIndex operand : {kQ, kSinks, kY}) part.ranges[operand] = own.columns_of(ranges[operand]);
  if (desc.mask_per_head) part.ranges[kMask] = own.of(ranges[kMask]);
  part.cache.k = shared.columns_of(cache.k);
  part.cache.v = shared.columns_of(cache.v);
  return part;
}

Problem Problem::of_queries(const Slice& queries) const {
  Problem part = *this;
  part.desc.queries = queries.count;
  part.query_shift = static_cast<int32_t>(desc.has_q_offset ? queries.first : -queries.later_items());
  for (const OperandIndex operand : {kQ, kY}) part.ranges[operand] = queries.of(ranges[operand]);
  part.ranges[kMask] =
      rows_of(ranges[kMask], queries.first, uint64_t{mask_heads(desc) - 1} * mask_queries + queries.count);
  return part;
}

uint32_t Problem::visible_keys(uint32_t tile_rows) const {
  if (desc.window == 0 || !desc.causal) return desc.keys;
  return std::min(std::min(desc.window, desc.keys) + tile_rows / group(), desc.keys);
}

shaders::ResultPart Problem::result_part(uint32_t splits, uint32_t joined_splits) const {
  return {.sinks = ranges[kSinks],
          .y = ranges[kY],
          .splits = splits,
          .y_stride = stride_in_elements(ranges[kY], desc.y_type),
          .sinks_type = desc.sinks_type,
          .y_type = desc.y_type,
          .natural_scores = desc.mask_type != KILN_TYPE_NONE,
          .joined_splits = joined_splits};
}

shaders::TokensPart Problem::tokens_part() const {
  return {.q = ranges[kQ],
          .q_gamma = ranges[kQGamma],
          .k_gamma = ranges[kKGamma],
          .batch = desc.batch,
          .queries = desc.queries,
          .q_stride = stride_in_elements(ranges[kQ], desc.q_type),
          .query_shift = query_shift,
          .qk_root_eps = std::sqrt(desc.qk_eps),
          .q_type = desc.q_type,
          .qk_gamma_type = desc.qk_gamma_type,
          .head_lanes = desc.appends ? kv_cache::head_lanes(std::max(desc.head_size, desc.value_size)) : 1};
}

shaders::RotationPart Problem::rotation_part() const {
  return rope::rotation_part(desc.rotation, ranges[kCos], ranges[kSin]);
}

shaders::TilePart Problem::tile_part() const {
  const uint32_t mask_stride = stride_in_elements(ranges[kMask], desc.mask_type);
  const uint32_t one_mask = mask_queries * mask_stride;
  return {.mask = ranges[kMask],
          .q_offset = ranges[kQOffset],
          .mask_sequence_stride = desc.mask_per_sequence ? mask_heads(desc) * one_mask : 0,
          .mask_head_stride = desc.mask_per_head ? one_mask : 0,
          .mask_stride = mask_stride,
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
