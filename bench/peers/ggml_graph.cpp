#include "bench/peers/ggml_graph.h"

#include "bench/peers/ggml_support.h"

namespace kiln::bench {
namespace {

// A call adds at most two inputs, a view of each, and a node.
size_t tensor_capacity(size_t calls) { return 5 * calls + 16; }

}  // namespace

GgmlGraph::GgmlGraph(ggml_backend_t backend, size_t calls)
    : backend_(backend),
      calls_(calls),
      inputs_(make_ggml_context(tensor_capacity(calls))),
      nodes_(make_ggml_context(tensor_capacity(calls))) {}

std::vector<ggml_tensor*> GgmlGraph::inputs(size_t copies, ggml_type type, const std::vector<size_t>& extents,
                                            const Tensor& contents) {
  const std::vector<int64_t> sizes(extents.begin(), extents.end());
  std::vector<ggml_tensor*> tensors(copies);
  for (ggml_tensor*& tensor : tensors) {
    tensor = ggml_new_tensor(inputs_.get(), type, static_cast<int>(sizes.size()), sizes.data());
  }
  uploads_.push_back({tensors, contents});
  return tensors;
}

void GgmlGraph::build(const MakeNode& make_node) {
  const ggml_tensor* sample = make_node(nodes_.get(), 0);
  check_ggml(ggml_backend_supports_op(backend_, sample), "its backend does not support this call");
  output_ = ggml_dup_tensor(inputs_.get(), sample);
  memory_ = allocate_ggml_tensors(inputs_.get(), backend_);

  for (const auto& [copies, contents] : uploads_) {
    set_ggml_tensor(copies.front(), contents.bytes());
    for (size_t i = 1; i < copies.size(); ++i) ggml_backend_tensor_copy(copies.front(), copies[i]);
  }
  uploads_.clear();

  // The backend puts a barrier between nodes only where their memory overlaps. All of these write one output,
  // as Kiln's calls do, so each pair gets a barrier and the chain gets no extra kernel.
  graph_ = ggml_new_graph_custom(nodes_.get(), tensor_capacity(calls_), false);
  for (size_t call = 0; call < calls_; ++call) {
    ggml_tensor* node = make_node(nodes_.get(), call);
    check_ggml(ggml_backend_tensor_alloc(output_->buffer, node, output_->data) == GGML_STATUS_SUCCESS,
               "it could not place a node");
    ggml_build_forward_expand(graph_, node);
  }
}

void GgmlGraph::run() const {
  check_ggml(ggml_backend_graph_compute(backend_, graph_) == GGML_STATUS_SUCCESS, "its graph failed");
}

Tensor GgmlGraph::read_output() const { return read_ggml_floats(output_); }

}  // namespace kiln::bench
