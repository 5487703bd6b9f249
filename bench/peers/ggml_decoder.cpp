#include "bench/peers/ggml_decoder.h"

#include <array>
#include <cmath>
#include <numeric>

#include "bench/peers/ggml_model.h"
#include "bench/peers/ggml_support.h"

namespace kiln::bench {
namespace {

// One graph, built and allocated once. Its inputs stay on the device, so a run copies nothing.
class GgmlStep {
 public:
  GgmlStep(std::array<ggml_backend_t, 2> backends, const GgmlModel& model, const Tensor& rows,
           uint32_t length)
      : model_(model),
        config_(model.config()),
        tokens_(static_cast<int64_t>(rows.shape()[0])),
        padded_keys_(static_cast<int64_t>(round_up(length, kKeyPadding))) {
    upload_inputs(backends[0], rows, length);
    const size_t most_nodes = size_t{64} * (config_.layers + 1);
    nodes_ = make_ggml_context(most_nodes);
    graph_ = ggml_new_graph_custom(context(), most_nodes, false);

    ggml_tensor* stream = rows_;
    for (uint32_t layer = 0; layer < config_.layers; ++layer) stream = add_layer(layer, stream);
    logits_ = linear({model.output()}, norm(outer_parameters(config_).norm, stream));
    ggml_set_output(logits_);
    ggml_build_forward_expand(graph_, logits_);

    scheduler_.reset(
        ggml_backend_sched_new(backends.data(), nullptr, backends.size(), most_nodes, false, true));
    for (int node = 0; node < ggml_graph_n_nodes(graph_); ++node) {
      check_ggml(ggml_backend_supports_op(backends[0], ggml_graph_node(graph_, node)),
                 "it would run part of this decoder on the CPU");
    }
    check_ggml(ggml_backend_sched_alloc_graph(scheduler_.get(), graph_), "it ran out of device memory");
  }

  void run() const {
    check_ggml(ggml_backend_sched_graph_compute(scheduler_.get(), graph_) == GGML_STATUS_SUCCESS,
               "its graph failed");
  }
  Tensor read_logits() const { return read_ggml_floats(logits_); }

 private:
  ggml_context* context() const { return nodes_.get(); }

  void upload_inputs(ggml_backend_t backend, const Tensor& rows, uint32_t length) {
    inputs_ = make_ggml_context(4);
    rows_ = ggml_new_tensor_2d(inputs_.get(), GGML_TYPE_F32, config_.width, tokens_);
    positions_ = ggml_new_tensor_1d(inputs_.get(), GGML_TYPE_I32, tokens_);
    cells_ = ggml_new_tensor_1d(inputs_.get(), GGML_TYPE_I64, tokens_);
    mask_ = ggml_new_tensor_2d(inputs_.get(), GGML_TYPE_F16, padded_keys_, tokens_);
    input_memory_ = allocate_ggml_tensors(inputs_.get(), backend);

    std::vector<int32_t> positions(rows.shape()[0]);
    std::iota(positions.begin(), positions.end(), static_cast<int32_t>(length - tokens_));
    std::vector<uint16_t> mask(static_cast<size_t>(tokens_ * padded_keys_), encode_f16(-HUGE_VAL));
    for (auto row = mask.begin(); const int32_t position : positions) {
      std::fill_n(row, position + 1, uint16_t{0});
      row += padded_keys_;
    }
    set_ggml_tensor(rows_, rows.bytes());
    set_ggml_tensor(positions_, positions);
    set_ggml_tensor(cells_, std::vector<int64_t>(positions.begin(), positions.end()));
    set_ggml_tensor(mask_, mask);
  }

  ggml_tensor* norm(const Parameter& gamma, ggml_tensor* x) const {
    return gamma.exists() ? ggml_mul(context(), ggml_rms_norm(context(), x, config_.norm_eps), model_[gamma])
                          : x;
  }

  ggml_tensor* linear(const Linear& parameters, ggml_tensor* x) const {
    ggml_tensor* y = ggml_mul_mat(context(), model_[parameters.weight], x);
    return parameters.bias.exists() ? ggml_add(context(), y, model_[parameters.bias]) : y;
  }

  ggml_tensor* split_heads(ggml_tensor* x) const {
    return ggml_reshape_3d(context(), x, config_.head_size, x->ne[0] / config_.head_size, tokens_);
  }

  ggml_tensor* rotate(ggml_tensor* x) const {
    return ggml_rope_ext(context(), x, positions_, model_.rope_slowdowns(),
                         static_cast<int>(config_.head_size), GGML_ROPE_TYPE_NEOX,
                         /*n_ctx_orig=*/0, static_cast<float>(config_.rope_theta), /*freq_scale=*/1,
                         /*ext_factor=*/0,
                         /*attn_factor=*/1, /*beta_fast=*/32, /*beta_slow=*/1);
  }

  // Gives the whole cache, heads outermost.
  ggml_tensor* append(ggml_tensor* cache, ggml_tensor* heads) const {
    ggml_tensor* rows = ggml_view_2d(context(), heads, config_.kv_width(), tokens_, heads->nb[2], 0);
    ggml_build_forward_expand(graph_, ggml_set_rows(context(), cache, rows, cells_));
    ggml_tensor* all = ggml_view_3d(context(), cache, config_.head_size, config_.kv_heads, padded_keys_,
                                    ggml_row_size(cache->type, config_.head_size), cache->nb[1], 0);
    return ggml_permute(context(), all, 0, 2, 1, 3);
  }

  ggml_tensor* attend(const LayerParameters& layer, const GgmlModel::Cache& cache, ggml_tensor* x) const {
    ggml_tensor* q = rotate(norm(layer.query_norm, split_heads(linear(layer.query, x))));
    ggml_tensor* k = rotate(norm(layer.key_norm, split_heads(linear(layer.key, x))));
    ggml_tensor* v = split_heads(linear(layer.value, x));
    // With the keys last, their rotation is next to their append, and the backend fuses the two.
    for (ggml_tensor* node : {q, v, k}) ggml_build_forward_expand(graph_, node);
    k = append(cache.keys, k);
    v = append(cache.values, v);
    const float scale = 1 / std::sqrt(static_cast<float>(config_.head_size));
    ggml_tensor* y =
        ggml_flash_attn_ext(context(), ggml_permute(context(), q, 0, 2, 1, 3), k, v, mask_, scale, 0, 0);
    ggml_flash_attn_ext_set_prec(y, GGML_PREC_F32);
    return ggml_reshape_2d(context(), y, config_.query_width(), tokens_);
  }

  ggml_tensor* add_layer(uint32_t index, ggml_tensor* stream) const {
    const LayerParameters layer = layer_parameters(config_, index);
    ggml_tensor* attended = attend(layer, model_.cache(index), norm(layer.attention_norm, stream));
    stream = ggml_add(context(), linear(layer.attention_output, attended), stream);
    if (index + 1 == config_.layers && tokens_ > 1) {
      stream = ggml_view_2d(context(), stream, config_.width, 1, stream->nb[1],
                            static_cast<size_t>(tokens_ - 1) * stream->nb[1]);
    }
    ggml_tensor* x = norm(layer.ffn_norm, stream);
    ggml_tensor* gated = ggml_swiglu_split(context(), linear(layer.gate, x), linear(layer.up, x));
    return ggml_add(context(), linear(layer.down, gated), stream);
  }

  const GgmlModel& model_;
  const DecoderConfig& config_;
  int64_t tokens_;
  int64_t padded_keys_;

  ggml_context_ptr inputs_;
  ggml_backend_buffer_ptr input_memory_;
  ggml_tensor* rows_ = nullptr;
  ggml_tensor* positions_ = nullptr;
  ggml_tensor* cells_ = nullptr;
  ggml_tensor* mask_ = nullptr;

  ggml_context_ptr nodes_;
  ggml_cgraph* graph_ = nullptr;
  ggml_tensor* logits_ = nullptr;
  ggml_backend_sched_ptr scheduler_;
};

class GgmlDecoder final : public PeerDecoder {
 public:
  GgmlDecoder(ggml_backend_t backend, const Model& model, uint32_t capacity)
      : backend_(backend), model_(backend, model, round_up(capacity, kKeyPadding)) {
    check_ggml(cpu_ != nullptr, "its scheduler needs its CPU backend");
    // A missing op should show now, while the caller can still do without a peer.
    prepare(Tensor(ElementType::kF32, {1, model.config().width}), 1);
  }

  PeerRun prepare(const Tensor& rows, uint32_t length) override {
    const auto step = std::make_shared<GgmlStep>(std::array{backend_, cpu_.get()}, model_, rows, length);
    return {{1, [step] { step->run(); }}, [step] { return step->read_logits(); }};
  }

 private:
  ggml_backend_t backend_;
  ggml_backend_ptr cpu_{ggml_backend_init_by_type(GGML_BACKEND_DEVICE_TYPE_CPU, nullptr)};
  GgmlModel model_;
};

}  // namespace

std::unique_ptr<PeerDecoder> load_ggml_decoder(ggml_backend_t backend, const Model& model,
                                               uint32_t capacity) {
  return std::make_unique<GgmlDecoder>(backend, model, capacity);
}

}  // namespace kiln::bench
