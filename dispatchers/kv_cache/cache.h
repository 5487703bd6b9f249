// The shape of KV caches, and the dispatch that adds to them: shaders/kv_cache/.
#pragma once

#include "dispatchers/slices.h"
#include "kiln/kv_cache.h"

namespace kiln::kv_cache {

constexpr bool is_quantised(kiln_type type) { return type == KILN_TYPE_Q8 || type == KILN_TYPE_Q4; }

// As kiln_kv_row_size.
uint32_t row_size(kiln_type type, uint32_t size);

// Of the keys and the values alike.
struct Shape {
  // Each throws if a rule is broken.
  Operand cache(const char* name, kiln_type type, uint32_t size) const;
  Operand block_table() const;
  // Completes `part`, which has only its ranges, head_size and types.
  shaders::CachePart complete(shaders::CachePart part) const;

  uint32_t batch = 0;
  uint32_t keys = 0;
  uint32_t kv_heads = 0;
  kiln_paging paging{};
};

// The keys or values that belong to the sequences one by one; absent if they are paged.
pack::BufferRef by_sequence(const shaders::CachePart& cache, const pack::BufferRef& rows);
shaders::CachePart of_sequences(shaders::CachePart cache, const Slice& sequences);
// Runs of the caches' tokens that each fit the device's bindings: usually one, of them all. Contiguous caches
// that need several must be one sequence's.
std::vector<shaders::CachePart> windows_of(const shaders::CachePart& cache, const DeviceFacts& device);

// Invocations that share a new head of up to `size` values.
uint32_t head_lanes(uint32_t size);

// Sizes `kernel`'s workgroups, and adds it, in slices if need be.
void dispatch_append(const shaders::KvAppend& kernel, const DeviceFacts& device, OpPlan& plan);

}  // namespace kiln::kv_cache
