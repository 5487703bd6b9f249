#include "bench/ops/attention/spec.h"

#include <cfloat>
#include <cmath>

#include "bench/ops/common/rotation.h"
#include "bench/support/error.h"

namespace kiln::bench {
namespace {

constexpr uint32_t kLargestHead = 512;

// The API reads 0 as its default. The smallest normal scale gives the same scores as a true 0.
float api_scale(const std::optional<float>& scale) {
  if (!scale) return 0;
  return *scale == 0 ? FLT_MIN : *scale;
}

void validate_appending(const AttentionSpec& spec) {
  require(spec.appends || !spec.transforms_heads(),
          "'q_gamma' and 'cos' need appends, which a case file asks for with 'k_new'");
  require(!spec.appends || !spec.q_offset, "'q_offset' cannot be given with appends");
  require(spec.qk_eps >= 0, "qk_eps must be 0 or more, not {}", spec.qk_eps);
  validate_rotation(spec.rotation, spec.head_size);
}

}  // namespace

double AttentionSpec::score_scale() const { return scale ? *scale : 1 / std::sqrt(head_size); }

Fields fields_of(AttentionSpec& spec) {
  Field batch = size_field("batch", "b", spec.batch);
  Field value_size = size_field("value_size", "dv", spec.value_size);
  Field kv_heads = size_field("kv_heads", "hk", spec.kv_heads);
  batch.is_size = value_size.is_size = kv_heads.is_size = false;
  const Fields plain = {
      batch,
      size_field("queries", "lq", spec.queries),
      attribute(size_field("keys", "lk", spec.keys)),
      size_field("heads", "h", spec.heads),
      kv_heads,
      size_field("head_size", "d", spec.head_size),
      attribute(value_size),
      field("q_type", spec.q_type),
      attribute(cache_type_field("k_type", spec.k_type)),
      attribute(cache_type_field("v_type", spec.v_type)),
      attribute(field("y_type", spec.y_type)),
      field("mask", spec.mask, {"none", "random", "rows", "tiles", "last_key"}),
      field("mask_type", spec.mask_type),
      field("mask_per_sequence", spec.mask_per_sequence),
      field("mask_per_head", spec.mask_per_head),
      field("sinks_type", spec.sinks_type),
      field("kv_len", spec.kv_len),
      field("q_offset", spec.q_offset),
      attribute(field("causal", spec.causal)),
      attribute(field("window", spec.window)),
      attribute(field("scale", spec.scale)),
      attribute(field("softcap", spec.softcap)),
      field("values", spec.values,
            {"random", "large_scores", "large_values", "rising_scores", "huge_queries", "tiny_queries"}),
  };
  const Fields appending = {field("appends", spec.appends), field("qk_gamma_type", spec.qk_gamma_type),
                            attribute(field("qk_eps", spec.qk_eps))};
  return join({plain, paging_fields(spec.paging), appending, rotation_fields(spec.rotation)});
}

AttentionSpec validated(AttentionSpec spec) {
  if (spec.kv_heads == 0) spec.kv_heads = spec.heads;
  if (spec.value_size == 0) spec.value_size = spec.head_size;
  if (spec.rotation.positions == 0 && spec.rotation.pairs > 0) spec.rotation.positions = spec.keys;
  spec.paging = with_blocks(spec.paging, spec.batch, spec.keys);
  require(spec.batch > 0 && spec.queries > 0 && spec.keys > 0 && spec.heads > 0,
          "batch, queries, keys and heads must be at least 1, not {}, {}, {} and {}", spec.batch,
          spec.queries, spec.keys, spec.heads);
  require(spec.heads % spec.kv_heads == 0, "the {} heads of 'q' must be a multiple of the {} kv_heads of 'k'",
          spec.heads, spec.kv_heads);
  require(spec.head_size >= 1 && spec.head_size <= kLargestHead,
          "the head_size of 'q' must be 1 to {}, not {}", kLargestHead, spec.head_size);
  require(spec.value_size <= kLargestHead, "the value_size of 'v' must be 1 to {}, not {}", kLargestHead,
          spec.value_size);
  require(spec.q_type != KILN_TYPE_NONE && spec.mask_type != KILN_TYPE_NONE,
          "q_type and mask_type must be f16 or f32");
  validate(spec.key_cache());
  validate(spec.value_cache());
  validate_appending(spec);
  require(spec.mask != MaskPattern::kNone || !(spec.mask_per_sequence || spec.mask_per_head),
          "mask_per_sequence and mask_per_head need a mask");
  require(spec.softcap >= 0, "softcap must be 0 or more, not {}", spec.softcap);
  require(spec.values < AttentionValues::kHugeQueries || spec.q_type == KILN_TYPE_F32,
          "values beyond f16's range need q_type=f32");
  return spec;
}

kiln_attention_desc describe(const AttentionSpec& spec) {
  return {.batch = spec.batch,
          .queries = spec.queries,
          .keys = spec.keys,
          .heads = spec.heads,
          .kv_heads = spec.kv_heads,
          .head_size = spec.head_size,
          .value_size = spec.value_size,
          .q_type = spec.q_type,
          .k_type = spec.k_type,
          .v_type = spec.v_type,
          .y_type = spec.y_type,
          .mask_type = spec.mask == MaskPattern::kNone ? KILN_TYPE_NONE : spec.mask_type,
          .sinks_type = spec.sinks_type,
          .mask_per_sequence = spec.mask_per_sequence,
          .mask_per_head = spec.mask_per_head,
          .has_kv_len = spec.kv_len,
          .has_q_offset = spec.q_offset,
          .causal = spec.causal,
          .window = spec.window,
          .scale = api_scale(spec.scale),
          .softcap = spec.softcap,
          .paging = spec.paging,
          .appends = spec.appends,
          .qk_gamma_type = spec.qk_gamma_type,
          .qk_eps = spec.qk_gamma_type != KILN_TYPE_NONE ? spec.qk_eps : 0,
          .rotation = spec.rotation.pairs > 0 ? spec.rotation : kiln_rotation{}};
}

}  // namespace kiln::bench
