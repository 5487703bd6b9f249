// A ggml graph that repeats one op, and the device memory behind it.
#pragma once

#include <ggml-cpp.h>

#include <functional>
#include <vector>

#include "bench/data/tensor.h"

namespace kiln::bench {

class GgmlGraph {
 public:
  using MakeNode = std::function<ggml_tensor*(ggml_context*, size_t call)>;

  GgmlGraph(ggml_backend_t backend, size_t calls);

  // Declares device tensors that will all hold `contents`, with `extents` innermost first. Bytes past the end
  // of `contents` are zero.
  std::vector<ggml_tensor*> inputs(size_t copies, ggml_type type, const std::vector<size_t>& extents,
                                   const Tensor& contents);
  ggml_tensor* input(ggml_type type, const std::vector<size_t>& extents, const Tensor& contents) {
    return inputs(1, type, extents, contents).front();
  }
  // A view with the second and third axes swapped.
  ggml_tensor* heads_outermost(ggml_tensor* tensor) {
    return ggml_permute(inputs_.get(), tensor, 0, 2, 1, 3);
  }

  // Uploads the inputs and chains the nodes. Throws Error if the backend lacks the op or the memory.
  void build(const MakeNode& make_node);
  void run() const;
  Tensor read_output() const;

 private:
  struct Upload {
    std::vector<ggml_tensor*> copies;
    Tensor contents;
  };

  ggml_backend_t backend_;
  size_t calls_;
  ggml_context_ptr inputs_;
  ggml_context_ptr nodes_;
  ggml_backend_buffer_ptr memory_;
  std::vector<Upload> uploads_;
  ggml_cgraph* graph_ = nullptr;
  ggml_tensor* output_ = nullptr;
};

}  // namespace kiln::bench
