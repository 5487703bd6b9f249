// What every ggml peer needs.
#pragma once

#include <ggml-cpp.h>

#include <span>

#include "bench/data/tensor.h"
#include "bench/support/error.h"

namespace kiln::bench {

// llama.cpp rounds the length of its KV cache up to this, and masks the surplus.
inline constexpr size_t kKeyPadding = 256;

inline void check_ggml(bool holds, const char* obstacle) {
  if (!holds) throw Error(Outcome::kUnsupported, obstacle);
}

// Room to describe that many tensors, and one graph of them.
inline ggml_context_ptr make_ggml_context(size_t tensors) {
  return ggml_context_ptr(
      ggml_init({.mem_size = tensors * ggml_tensor_overhead() + ggml_graph_overhead_custom(tensors, false),
                 .mem_buffer = nullptr,
                 .no_alloc = true}));
}

// Gives all of the context's tensors zeroed device memory.
inline ggml_backend_buffer_ptr allocate_ggml_tensors(ggml_context* context, ggml_backend_t backend) {
  ggml_backend_buffer_ptr memory(ggml_backend_alloc_ctx_tensors(context, backend));
  check_ggml(memory != nullptr, "it ran out of device memory");
  ggml_backend_buffer_clear(memory.get(), 0);
  return memory;
}

template <class Values>
void set_ggml_tensor(ggml_tensor* tensor, const Values& values) {
  ggml_backend_tensor_set(tensor, values.data(), 0, std::span(values).size_bytes());
}

inline Tensor read_ggml_floats(const ggml_tensor* tensor) {
  Tensor values(ElementType::kF32, {static_cast<size_t>(ggml_nelements(tensor))});
  ggml_backend_tensor_get(tensor, values.bytes().data(), 0, values.bytes().size());
  return values;
}

}  // namespace kiln::bench
