// What every ggml peer needs.
#pragma once

#include <ggml-cpp.h>

#include <map>
#include <span>

#include "bench/data/tensor.h"
#include "bench/ops/conv1x1/encoding.h"
#include "bench/support/error.h"

namespace kiln::bench {

// llama.cpp rounds the length of its KV cache up to this, and masks the surplus.
inline constexpr size_t kKeyPadding = 256;

inline void check_ggml(bool holds, const char* obstacle) {
  if (!holds) throw Error(Outcome::kUnsupported, obstacle);
}

// `encoding` is one of GGUF's.
inline ggml_type ggml_type_of(Encoding encoding) {
  using enum Encoding;
  const std::map<Encoding, ggml_type> types = {
      {kQ4_0, GGML_TYPE_Q4_0}, {kQ4_1, GGML_TYPE_Q4_1}, {kQ5_0, GGML_TYPE_Q5_0}, {kQ5_1, GGML_TYPE_Q5_1},
      {kQ8_0, GGML_TYPE_Q8_0}, {kQ4_K, GGML_TYPE_Q4_K}, {kQ5_K, GGML_TYPE_Q5_K}, {kQ6_K, GGML_TYPE_Q6_K}};
  return types.at(encoding);
}

// The blocks that hold symmetric codes with f16 scales unchanged. Throws if ggml has none.
inline Encoding ggml_encoding_of(uint32_t bits, uint32_t group, size_t inputs) {
  const std::optional<Encoding> encoding = symmetric_gguf_encoding(bits);
  if (encoding && group == 32 && inputs % 32 == 0) return *encoding;
  throw Error(Outcome::kUnsupported, "it has no such weight format");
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
