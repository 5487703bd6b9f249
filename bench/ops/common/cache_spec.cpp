#include "bench/ops/common/cache_spec.h"

#include <algorithm>

#include "bench/support/error.h"

namespace kiln::bench {
namespace {

void read_paging(TensorRules& rules, kiln_paging& paging) {
  const std::string width = "ceil(Lk / block_keys)";
  paging = {.blocks = rules.size("blocks"), .block_keys = rules.size("block_keys")};
  if (rules.knows("Lk")) rules.define(width, ceil_div(rules.size("Lk"), paging.block_keys));
  rules.required("block_table", {"B", width}, TensorRules::kIntegers);
  if (rules.knows("Lk")) return;
  const size_t keys = size_t{rules.size(width)} * paging.block_keys;
  require(keys <= UINT32_MAX, "tensor 'block_table' spans {} keys, but must span under 2^32", keys);
  rules.define("Lk", keys);
}

}  // namespace

size_t CacheSpec::row_bytes() const {
  if (!is_quantised(type)) return size * type_size(element_type(type));
  return round_up(code_bytes() + 2 * ceil_div(size, kCacheGroup), 8);
}

Shape CacheSpec::stored_shape() const {
  return {is_paged() ? paging.blocks : batch, is_paged() ? paging.block_keys : keys, kv_heads,
          row_bytes() / type_size(stored_type())};
}

Fields paging_fields(kiln_paging& paging) {
  return {field("block_keys", paging.block_keys), field("blocks", paging.blocks)};
}

kiln_paging with_blocks(kiln_paging paging, uint32_t batch, uint32_t keys) {
  if (paging.block_keys > 0 && paging.blocks == 0) {
    paging.blocks =
        static_cast<uint32_t>(std::min<size_t>(batch * ceil_div(keys, paging.block_keys) + 2, UINT32_MAX));
  }
  return paging;
}

void validate(const CacheSpec& spec) {
  require(spec.type != KILN_TYPE_NONE, "{}_type must be f16, f32, q8 or q4", spec.name);
  require(spec.size % 8 == 0 || (!is_quantised(spec.type) && spec.new_tokens == 0),
          "a row of '{}' must hold a multiple of 8 values to be quantised or appended to, not {}", spec.name,
          spec.size);
  require(spec.is_paged() || spec.paging.blocks == 0, "blocks needs block_keys");
}

kiln_type read_cache(const Case& data, TensorRules& rules, const std::string& name,
                     const std::string& size_axis, kiln_type declared, uint32_t keys, kiln_paging& paging) {
  require(is_quantised(declared) || !data.attributes.contains(name + "_type"),
          "attribute '{}_type' must be q8 or q4; a cache of floats has its tensor's type", name);
  if (data.attributes.contains("keys")) rules.define("Lk", keys);
  const bool is_paged = data.find("block_table") != nullptr;
  TensorRules::Axes axes = {is_paged ? "blocks" : "B", is_paged ? "block_keys" : "Lk", "Hk", size_axis};
  kiln_type type = declared;
  if (is_quantised(type)) {
    const CacheSpec rows = {.name = name, .type = type, .size = rules.size(size_axis)};
    validate(rows);
    axes.back() = fmt::format("the bytes of {} values in q{}", size_axis, rows.bits());
    rules.define(axes.back(), rows.row_bytes());
    rules.required(name, axes, {ElementType::kU8});
  } else {
    type = api_type(&rules.required(name, axes));
  }
  if (is_paged) read_paging(rules, paging);
  return type;
}

void drop_implied_attributes(const CacheSpec& spec, Metadata& attributes) {
  if (!is_quantised(spec.type)) attributes.erase(spec.name + "_type");
  attributes.erase("keys");
  if (spec.is_paged()) attributes["keys"] = std::to_string(spec.keys);
}

}  // namespace kiln::bench
