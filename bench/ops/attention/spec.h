// Everything about an attention case but its data. docs/cli.md lists the fields as KEY=VALUE arguments.
#pragma once

#include "bench/ops/common/cache_spec.h"
#include "kiln/attention.h"

namespace kiln::bench {

enum class MaskPattern {
  kNone,
  kRandom,   // Small biases, with a quarter of the keys hidden.
  kRows,     // Also hides every key from every third query.
  kTiles,    // Also hides whole blocks of 64 queries by 128 keys, the first among them.
  kLastKey,  // Hides all but the last key.
};

enum class AttentionValues {
  kRandom,
  kLargeScores,   // Dot products pass 65504.
  kLargeValues,   // Values near 65504, whose sum passes it.
  kRisingScores,  // The running maximum moves with almost every key.
  kHugeQueries,   // f32 queries above f16's range, with a scale that undoes it.
  kTinyQueries    // f32 queries far below it, likewise.
};

struct AttentionSpec {
  uint32_t batch = 1;
  uint32_t queries = 1;
  uint32_t keys = 1;
  uint32_t heads = 1;
  uint32_t kv_heads = 0;  // 0 takes `heads`.
  uint32_t head_size = 64;
  uint32_t value_size = 0;  // 0 takes `head_size`.
  kiln_type q_type = KILN_TYPE_F16;
  kiln_type k_type = KILN_TYPE_F16;
  kiln_type v_type = KILN_TYPE_F16;
  kiln_type y_type = KILN_TYPE_NONE;
  MaskPattern mask = MaskPattern::kNone;
  kiln_type mask_type = KILN_TYPE_F16;
  bool mask_per_sequence = false;
  bool mask_per_head = false;
  kiln_type sinks_type = KILN_TYPE_NONE;
  bool kv_len = false;    // Ragged lengths, with NaN in the cache past them.
  bool q_offset = false;  // Ragged positions, some of them negative.
  bool causal = false;
  uint32_t window = 0;
  std::optional<float> scale = {};  // Unlike the C API's, this 0 means 0.
  float softcap = 0;
  kiln_paging paging = {};  // 0 blocks takes enough, and two to spare.
  bool appends = false;
  kiln_type qk_gamma_type = KILN_TYPE_NONE;
  float qk_eps = 1e-6F;
  kiln_rotation rotation = {.table_type = KILN_TYPE_F32};  // 0 positions takes `keys`.
  AttentionValues values = AttentionValues::kRandom;

  kiln_type output_type() const { return y_type == KILN_TYPE_NONE ? q_type : y_type; }
  double score_scale() const;
  size_t rows() const { return size_t{batch} * queries * heads; }
  bool transforms_heads() const { return qk_gamma_type != KILN_TYPE_NONE || rotation.pairs > 0; }
  CacheSpec key_cache() const {
    return {"k", k_type, batch, keys, kv_heads, head_size, paging, new_tokens()};
  }
  CacheSpec value_cache() const {
    return {"v", v_type, batch, keys, kv_heads, value_size, paging, new_tokens()};
  }
  uint32_t new_tokens() const { return appends ? queries : 0; }
};

Fields fields_of(AttentionSpec& spec);

// Fills in the defaults that depend on other fields, and refuses a spec that breaks a rule.
AttentionSpec validated(AttentionSpec spec);

// `spec` has been validated.
kiln_attention_desc describe(const AttentionSpec& spec);

}  // namespace kiln::bench
