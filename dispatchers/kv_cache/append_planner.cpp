// shaders/kv_cache/append.comp.

#include "dispatchers/error.h"
#include "dispatchers/kv_cache/cache.h"
#include "dispatchers/planners.h"

namespace kiln::kv_append {
namespace {

enum OperandIndex : uint8_t { kX, kKvLen, kBlockTable, kCache };

}  // namespace

OpPlan plan(const kiln_kv_append_desc& desc, const DeviceFacts& device, const kiln_plan_options& options) {
  require_dimension("x: batch", desc.batch);
  require_dimension("x: tokens", desc.tokens);
  require_dimension("x: kv_heads", desc.kv_heads);
  require_dimension("x: head_size", desc.head_size, kMaxHeadSize);
  require(desc.head_size % 8 == 0, "x: head_size must be a multiple of 8, not {}", desc.head_size);
  require_dimension("cache: keys", desc.keys);
  require_float_type("x_type", desc.x_type);

  const kv_cache::Shape shape = {desc.batch, desc.keys, desc.kv_heads, desc.paging};
  OpPlan outline = outline_of(
      "kv_append",
      {input("x", desc.x_type, {desc.batch, desc.tokens, uint64_t{desc.kv_heads} * desc.head_size}),
       integers("kv_len", desc.batch), shape.block_table(),
       shape.cache("cache", desc.cache_type, desc.head_size)},
      options);
  outline.operands[kCache].written = true;

  // The kernel sees tokens that have only keys.
  const auto dispatch = [&](OpPlan& result, Choices&) {
    kv_cache::dispatch_append({.cache = shape.complete({.k = result.whole(kCache),
                                                        .kv_len = result.whole(kKvLen),
                                                        .block_table = result.whole(kBlockTable),
                                                        .head_size = desc.head_size,
                                                        .k_type = desc.cache_type}),
                               .tokens = {.q = result.whole(kX),
                                          .batch = desc.batch,
                                          .queries = desc.tokens,
                                          .q_stride = stride_in_elements(result.whole(kX), desc.x_type),
                                          .q_type = desc.x_type,
                                          .head_lanes = kv_cache::head_lanes(desc.head_size)}},
                              device, result);
  };
  return choose_path(outline, {.fastest = KILN_PATH_SUBGROUP, .dispatch = dispatch}, device, options);
}

}  // namespace kiln::kv_append
