#include "dispatchers/kv_cache/cache.h"

#include <algorithm>
#include <bit>

#include "dispatchers/error.h"

namespace kiln::kv_cache {

uint32_t row_size(kiln_type type, uint32_t size) {
  if (size > kMaxHeadSize) return 0;
  if (type == KILN_TYPE_F16 || type == KILN_TYPE_F32) return size * element_size(type);
  if (!is_quantised(type) || size % 8 != 0) return 0;
  return round_up((type == KILN_TYPE_Q8 ? size : size / 2) + 2 * divide_up(size, 32), 8);
}

Operand Shape::cache(const char* name, kiln_type type, uint32_t size) const {
  require(type >= KILN_TYPE_F16 && type <= KILN_TYPE_Q4,
          "{}_type must be KILN_TYPE_F16, _F32, _Q8 or _Q4, not {}", name, uint32_t{type});
  const uint32_t bytes = row_size(type, size);
  require(bytes != 0, "{}: a quantised row must have a multiple of 8 values, not {}", name, size);
  if (paging.blocks == 0 && paging.block_keys == 0)
    return {name, checked_size(name, {batch, keys, kv_heads, bytes})};
  require_dimension("paging: blocks", paging.blocks);
  require_dimension("paging: block_keys", paging.block_keys);
  return {name, checked_size(name, {paging.blocks, paging.block_keys, kv_heads, bytes})};
}

Operand Shape::block_table() const {
  return input("block_table", KILN_TYPE_F32,
               {batch, paging.block_keys == 0 ? 0 : divide_up(keys, paging.block_keys)});
}

// Eight lanes fill a word with two groups' scales.
uint32_t head_lanes(uint32_t size) { return std::max(std::bit_ceil(size / 8), 8u); }

void dispatch_append(shaders::KvAppend kernel, const DeviceFacts& device, OpPlan& plan) {
  const uint32_t lanes = kernel.tokens.head_lanes;
  kernel.workgroup_size = std::max(device.workgroup_size(), lanes);
  const uint32_t token_heads =
      kernel.heads.heads + kernel.cache.kv_heads * (kernel.heads.value_size == 0 ? 1 : 2);
  const uint64_t heads = uint64_t{kernel.tokens.batch} * kernel.tokens.queries * token_heads;
  plan.dispatches.push_back({portable_call(kernel, plan.path),
                             linear_grid(heads, kernel.workgroup_size / lanes),
                             reduce_memory(kernel.workgroup_size)});
}

}  // namespace kiln::kv_cache
