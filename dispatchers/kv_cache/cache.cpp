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
  uint64_t tokens = uint64_t{batch} * keys;
  if (paging.blocks != 0 || paging.block_keys != 0) {
    require_dimension("paging: blocks", paging.blocks);
    require_dimension("paging: block_keys", paging.block_keys);
    tokens = uint64_t{paging.blocks} * paging.block_keys;
    require(tokens <= kMaxDimension, "paging: the blocks hold {} keys, and the limit is {}", tokens,
            kMaxDimension);
  }
  return {.name = name,
          .size = checked_size(name, {tokens, kv_heads, bytes}),
          .row_size = uint64_t{kv_heads} * bytes,
          .has_rows = true,
          .element_size = is_quantised(type) ? 8 : element_size(type)};
}

Operand Shape::block_table() const {
  return input("block_table", KILN_TYPE_F32,
               {batch, paging.block_keys == 0 ? 0 : divide_up(keys, paging.block_keys)});
}

shaders::CachePart Shape::complete(shaders::CachePart part) const {
  part.keys = keys;
  part.kv_heads = kv_heads;
  part.blocks = paging.blocks;
  part.k_stride = static_cast<uint32_t>(part.k.stride);
  part.v_stride = static_cast<uint32_t>(part.v.stride);
  part.block_table_stride = stride_in_elements(part.block_table, KILN_TYPE_F32);
  part.has_kv_len = part.kv_len.size != 0;
  part.block_keys = paging.block_keys;
  return part;
}

pack::BufferRef by_sequence(const shaders::CachePart& cache, const pack::BufferRef& rows) {
  return cache.block_keys == 0 ? rows : pack::BufferRef{};
}

shaders::CachePart of_sequences(shaders::CachePart cache, const Slice& sequences) {
  cache.kv_len = sequences.of(cache.kv_len);
  cache.block_table = sequences.of(cache.block_table);
  if (cache.block_keys != 0) return cache;
  cache.k = sequences.of(cache.k);
  cache.v = sequences.of(cache.v);
  return cache;
}

std::vector<shaders::CachePart> windows_of(const shaders::CachePart& cache, const DeviceFacts& device) {
  if (std::max(cache.k.size, cache.v.size) <= device.reach()) return {cache};
  std::vector<shaders::CachePart> windows;
  for (const Slice& tokens :
       slices_in_reach(static_cast<uint32_t>(row_count(cache.k)), {cache.k, cache.v}, device)) {
    shaders::CachePart& window = windows.emplace_back(cache);
    window.k = tokens.of(cache.k);
    window.v = tokens.of(cache.v);
    window.first_token = tokens.first;
    window.bound_tokens = tokens.count;
    window.windowed = true;
  }
  return windows;
}

// Eight lanes fill a word with two groups' scales.
uint32_t head_lanes(uint32_t size) { return std::max(std::bit_ceil(size / 8), 8u); }

namespace {

void append_to_each_window(shaders::KvAppend kernel, const DeviceFacts& device, OpPlan& plan) {
  const uint32_t lanes = kernel.tokens.head_lanes;
  kernel.workgroup_size = std::max(device.workgroup_size(), lanes);
  const uint32_t token_heads =
      kernel.heads.heads + kernel.cache.kv_heads * (kernel.heads.value_size == 0 ? 1 : 2);
  const uint64_t heads = uint64_t{kernel.tokens.batch} * kernel.tokens.queries * token_heads;
  for (const shaders::CachePart& window : windows_of(kernel.cache, device)) {
    kernel.cache = window;
    plan.dispatches.push_back({.call = portable_call(kernel, plan.path),
                               .workgroups = linear_grid(heads, kernel.workgroup_size / lanes),
                               .shared_memory = reduce_memory(kernel.workgroup_size),
                               .bytes = 2 * static_cast<double>(kernel.tokens.q.size)});
  }
}

shaders::KvAppend of_tokens(shaders::KvAppend kernel, const Slice& slice) {
  kernel.tokens.q = slice.of(kernel.tokens.q);
  kernel.prepared_q = slice.of(kernel.prepared_q);
  return kernel;
}

void append_sequences(const shaders::KvAppend& kernel, const DeviceFacts& device, OpPlan& plan) {
  add_in_slices(kernel.tokens.queries, {kernel.tokens.q}, device, plan, [&](const Slice& queries) {
    shaders::KvAppend part = of_tokens(kernel, queries);
    part.tokens.queries = queries.count;
    part.tokens.query_shift = -static_cast<int32_t>(queries.later_items());
    append_to_each_window(part, device, plan);
  });
}

}  // namespace

void dispatch_append(const shaders::KvAppend& kernel, const DeviceFacts& device, OpPlan& plan) {
  const shaders::CachePart& cache = kernel.cache;
  add_in_slices(kernel.tokens.batch,
                {kernel.tokens.q, cache.kv_len, cache.block_table, by_sequence(cache, cache.k),
                 by_sequence(cache, cache.v)},
                device, plan, [&](const Slice& sequences) {
                  shaders::KvAppend part = of_tokens(kernel, sequences);
                  part.tokens.batch = sequences.count;
                  part.cache = of_sequences(cache, sequences);
                  append_sequences(part, device, plan);
                });
}

}  // namespace kiln::kv_cache
