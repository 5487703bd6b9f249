// The shape of a KV cache, as the attention and kv_append cases both hold it.
#pragma once

#include "bench/ops/fields.h"
#include "bench/ops/tensor_rules.h"
#include "bench/support/arithmetic.h"
#include "kiln/kv_cache.h"

namespace kiln::bench {

// Values that share a scale in a quantised row.
inline constexpr size_t kCacheGroup = 32;

inline bool is_quantised(kiln_type type) { return type == KILN_TYPE_Q8 || type == KILN_TYPE_Q4; }

struct CacheSpec {
  std::string name;  // Its tensor's.
  kiln_type type = KILN_TYPE_F16;
  uint32_t batch = 1;
  uint32_t keys = 1;
  uint32_t kv_heads = 1;
  uint32_t size = 8;  // Values a row.
  kiln_paging paging = {};
  uint32_t new_tokens = 0;  // How many a sequence the call appends.

  bool is_paged() const { return paging.block_keys > 0; }
  size_t table_width() const { return ceil_div(keys, paging.block_keys); }
  // These two are for quantised rows.
  uint32_t bits() const { return type == KILN_TYPE_Q8 ? 8 : 4; }
  size_t code_bytes() const { return size_t{size} * bits() / 8; }
  size_t row_bytes() const;
  // A quantised cache is a tensor of bytes.
  ElementType stored_type() const { return is_quantised(type) ? ElementType::kU8 : element_type(type); }
  Shape stored_shape() const;
  // These two are of the values that a generator fills it from.
  kiln_type float_type() const { return is_quantised(type) ? KILN_TYPE_F16 : type; }
  Shape unpaged_shape() const { return {batch, keys, kv_heads, size}; }
  Shape new_rows_shape() const { return {batch, new_tokens, kv_heads, size}; }
};

Fields paging_fields(kiln_paging& paging);

// Gives a paged cache with no block count enough blocks, and two to spare.
kiln_paging with_blocks(kiln_paging paging, uint32_t batch, uint32_t keys);

void validate(const CacheSpec& spec);

// Checks the tensor `name`, whose rows hold `size_axis` values, and the block table. `declared` is from the
// attribute NAME_type, and `keys` from the attribute of that name. Leaves the capacity in the axis Lk, and
// gives the cache's type.
kiln_type read_cache(const Case& data, TensorRules& rules, const std::string& name,
                     const std::string& size_axis, kiln_type declared, uint32_t keys, kiln_paging& paging);

// Drops those of the two attributes that the cache's tensor implies.
void drop_implied_attributes(const CacheSpec& spec, Metadata& attributes);

}  // namespace kiln::bench
