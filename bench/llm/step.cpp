#include "bench/llm/step.h"

namespace kiln::bench {
namespace {

kiln_type f16_if_present(kiln_view view) { return view.buffer == nullptr ? KILN_TYPE_NONE : KILN_TYPE_F16; }

class StepBuilder {
 public:
  StepBuilder(const DeviceWeights& weights, const StepMemory& memory, StepShape shape)
      : weights_(weights), config_(weights.config), memory_(memory), shape_(shape), rows_(shape.tokens) {}

  std::vector<Call> build() && {
    if (shape_.kind != StepKind::kBare) embed();
    for (uint32_t layer = 0; layer < config_.layers; ++layer) add_layer(layer);
    layer_.reset();
    project("logits", weights_.output, {.y_type = KILN_TYPE_F32}, memory_.logits);
    if (shape_.kind == StepKind::kGreedy) pick_token();
    return std::move(calls_);
  }

 private:
  template <class Desc, class Views>
  void add(Call::Key key, const Desc& desc, const Views& views,
           kiln_status (*plan)(kiln_context*, const Desc*, const kiln_plan_options*, kiln_plan**),
           kiln_status (*record)(kiln_program*, const kiln_plan*, const Views*)) {
    calls_.push_back({std::move(key), layer_, PlanRequest(desc, plan),
                      [=](kiln_program* program, const kiln_plan* made, kiln_view scratch) {
                        Views all = views;
                        all.scratch = scratch;
                        return record(program, made, &all);
                      }});
  }

  void add_layer(uint32_t index) {
    layer_ = index;
    const LayerWeights& layer = weights_.layers[index];
    project("qkv", layer.qkv, {.y_type = KILN_TYPE_F16}, memory_.qkv);
    attend(index);
    add_to_stream("attention_output", layer.attention_output, memory_.attended);
    if (index + 1 == config_.layers && shape_.kind != StepKind::kAllLogits) keep_last_row();
    project("gate_up", layer.gate_up,
            {.y_type = KILN_TYPE_F16, .activation = KILN_ACTIVATION_SILU, .gated = true}, memory_.gated);
    add_to_stream("down", layer.down, memory_.gated);
  }

  // After the last attention no row depends on another.
  void keep_last_row() {
    residual_.offset += uint64_t{rows_ - 1} * config_.width * sizeof(float);
    stream_ = residual_;
    rows_ = 1;
  }

  void conv1x1(const char* role, const Projection& projection, kiln_conv1x1_desc desc,
               kiln_conv1x1_views views) {
    desc.rows = rows_;
    desc.weights = projection.format;
    desc.bias_type = f16_if_present(projection.bias);
    views.weights = projection.weights;
    views.bias = projection.bias;
    views.gamma = projection.gamma;
    add({role, rows_}, desc, views, kiln_conv1x1_plan, kiln_conv1x1_record);
  }

  // From the normalised stream.
  void project(const char* role, const Projection& projection, kiln_conv1x1_desc desc, kiln_view y) {
    desc.x_type = KILN_TYPE_F32;
    desc.norm = {.kind = KILN_NORM_RMS, .gamma_type = KILN_TYPE_F16, .eps = config_.norm_eps};
    conv1x1(role, projection, desc, {.x = stream_, .y = y});
  }

  void add_to_stream(const char* role, const Projection& projection, kiln_view x) {
    conv1x1(role, projection,
            {.x_type = KILN_TYPE_F16, .y_type = KILN_TYPE_F32, .residual_type = KILN_TYPE_F32},
            {.x = x, .residual = stream_, .y = residual_});
    stream_ = residual_;
  }

  void attend(uint32_t index) {
    const LayerWeights& layer = weights_.layers[index];
    const kiln_attention_desc desc = {
        .batch = 1,
        .queries = rows_,
        .keys = memory_.capacity,
        .heads = config_.heads,
        .kv_heads = config_.kv_heads,
        .head_size = config_.head_size,
        .q_type = KILN_TYPE_F16,
        .k_type = memory_.kv_type,
        .v_type = memory_.kv_type,
        .has_kv_len = true,
        .causal = true,
        .window = config_.window(index),
        .appends = true,
        .qk_gamma_type = f16_if_present(layer.query_gamma),
        .qk_eps = config_.has_qk_norm ? config_.norm_eps : 0,
        .rotation = {
            .pairs = config_.head_size / 2, .positions = memory_.capacity, .table_type = KILN_TYPE_F32}};
    const kiln_attention_views views = {.q = memory_.qkv,
                                        .k = memory_.caches[index].keys,
                                        .v = memory_.caches[index].values,
                                        .kv_len = memory_.length,
                                        .q_gamma = layer.query_gamma,
                                        .k_gamma = layer.key_gamma,
                                        .cos = memory_.cos,
                                        .sin = memory_.sin,
                                        .y = memory_.attended};
    add({"attention", rows_, desc.window}, desc, views, kiln_attention_plan, kiln_attention_record);
  }

  void embed() {
    const kiln_embedding_desc desc = {
        .tokens = rows_, .weights = weights_.embedding.format, .y_type = KILN_TYPE_F32};
    const kiln_embedding_views views = {
        .ids = memory_.tokens, .weights = weights_.embedding.weights, .y = memory_.embedded};
    add({"embedding", rows_}, desc, views, kiln_embedding_plan, kiln_embedding_record);
  }

  void pick_token() {
    const kiln_top_k_desc desc = {.rows = 1, .columns = config_.vocabulary, .k = 1, .x_type = KILN_TYPE_F32};
    const kiln_top_k_views views = {.x = memory_.logits, .indices = memory_.tokens};
    add({"argmax", 1}, desc, views, kiln_top_k_plan, kiln_top_k_record);
  }

  const DeviceWeights& weights_;
  const DecoderConfig& config_;
  const StepMemory& memory_;
  StepShape shape_;

  uint32_t rows_;
  std::optional<uint32_t> layer_;
  // Where the residual stream is now, and where sums go. The embedded rows stay, so a step can be repeated.
  kiln_view stream_ = memory_.embedded;
  kiln_view residual_ = memory_.residual;
  std::vector<Call> calls_;
};

}  // namespace

std::vector<Call> calls_of_step(const DeviceWeights& weights, const StepMemory& memory, StepShape shape) {
  return StepBuilder(weights, memory, shape).build();
}

}  // namespace kiln::bench
