// A checked attention description, and the kernel arguments that every path shares.
#pragma once

#include "dispatchers/slices.h"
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
  kY,
  kOperandCount
};

// Fills in the defaults. Throws if `desc` breaks a rule.
kiln_attention_desc checked_description(kiln_attention_desc desc);
// `desc` has been through that.
OpPlan outline_of(const kiln_attention_desc& desc, const kiln_plan_options& options);

struct Problem {
  // `checked` has been through checked_description, and `outline` is its own.
  Problem(const kiln_attention_desc& checked, const OpPlan& outline);

  // Parts of the problem. The last two need one sequence, with nothing left to append.
  Problem of_sequences(const Slice& sequences) const;
  Problem of_head(uint32_t head) const;
  Problem of_queries(const Slice& queries) const;

  uint32_t group() const { return desc.heads / desc.kv_heads; }
  // Of one KV head of one sequence: a row is (query, head of the group).
  uint32_t rows() const { return desc.queries * group(); }
  uint32_t value_quads() const { return divide_up(desc.value_size, 4); }
  // Bytes that one split leaves for one row.
  uint64_t partial_size() const { return (value_quads() + uint64_t{1}) * 16; }
  uint64_t tensor_rows() const { return uint64_t{desc.batch} * desc.queries * desc.heads; }
  // The most keys that any `tile_rows` neighbouring rows can see.
  uint32_t visible_keys(uint32_t tile_rows) const;

  shaders::HeadsPart heads_part() const { return {.heads = desc.heads, .value_size = desc.value_size}; }
  shaders::ResultPart result_part(uint32_t splits, uint32_t joined_splits) const;
  shaders::TokensPart tokens_part() const;
  shaders::RotationPart rotation_part() const;
  // For a kernel that neither splits nor appends itself.
  shaders::TilePart tile_part() const;

  kiln_attention_desc desc;
  // The caches, kv_len and the block table are sliced only in `cache`.
  std::array<pack::BufferRef, kOperandCount> ranges;
  shaders::CachePart cache;
  uint32_t mask_queries = desc.queries;  // Rows of one head's mask.
  int32_t query_shift = 0;               // As in shaders/kv_cache/manifest.toml.
};

}  // namespace kiln::attention
