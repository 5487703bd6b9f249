#include "bench/overhead/layer.h"

#include "bench/support/error.h"

namespace kiln::bench {
namespace {

constexpr uint32_t kWidth = 1024;
constexpr uint32_t kHidden = 3072;
constexpr uint32_t kHeads = 16;
constexpr uint32_t kKvHeads = 8;
constexpr uint32_t kHeadSize = 128;
constexpr uint32_t kKeys = 4096;
constexpr uint32_t kQkvWidth = (kHeads + 2 * kKvHeads) * kHeadSize;
constexpr uint64_t kF16 = 2;
constexpr uint64_t kF32 = 4;

}  // namespace

kiln_view Layer::tensor(uint64_t size) {
  const auto& allocation =
      allocations_.emplace_front(app_.device(), size, vulkan::Allocation::Place::kDevice);
  return {buffers_.emplace_back(wrap(context_, allocation.buffer(), size)).get(), 0};
}

template <class Desc, class Views>
void Layer::add(const char* role, const Desc& desc, Views views,
                kiln_status (*plan)(kiln_context*, const Desc*, const kiln_plan_options*, kiln_plan**),
                kiln_status (*record)(kiln_program*, const kiln_plan*, const Views*)) {
  const auto make_plan = [=, context = context_, options = options_] {
    PlanHandle made;
    check(plan(context, &desc, &options, out(made)));
    return made;
  };
  const kiln_plan* planned = plans_.emplace_back(make_plan()).get();
  if (const uint64_t size = kiln_plan_describe(planned)->scratch_size; size > 0) views.scratch = tensor(size);
  calls_.push_back(
      {role, make_plan, [=](kiln_program* program) { return record(program, planned, &views); }});
}

void Layer::add_conv1x1(const char* role, uint32_t outputs, uint32_t inputs, kiln_conv1x1_desc desc,
                        kiln_conv1x1_views views) {
  const std::vector<uint8_t> blocks(size_t{outputs} * inputs / 32 * 18);
  const kiln_weight_source source = {.encoding = KILN_WEIGHTS_GGUF_Q4_0,
                                     .outputs = outputs,
                                     .inputs = inputs,
                                     .values = {blocks.data(), blocks.size()}};
  size_t size = 0;
  check(kiln_weights_measure(&source, &desc.weights, &size));
  desc.rows = rows_;
  views.weights = tensor(size);
  if (desc.norm.kind != KILN_NORM_NONE) views.gamma = tensor(inputs * kF16);
  add(role, desc, views, kiln_conv1x1_plan, kiln_conv1x1_record);
}

void Layer::add_attention(kiln_view qkv, kiln_view y) {
  const kiln_attention_desc desc = {
      .batch = 1,
      .queries = rows_,
      .keys = kKeys,
      .heads = kHeads,
      .kv_heads = kKvHeads,
      .head_size = kHeadSize,
      .q_type = KILN_TYPE_F16,
      .k_type = KILN_TYPE_F16,
      .v_type = KILN_TYPE_F16,
      .has_kv_len = true,
      .causal = true,
      .appends = true,
      .qk_gamma_type = KILN_TYPE_F16,
      .qk_eps = 1e-6f,
      .rotation = {.pairs = kHeadSize / 2, .positions = kKeys, .table_type = KILN_TYPE_F32}};
  const uint64_t cache_size = kF16 * kKeys * kKvHeads * kHeadSize;
  const uint64_t table_size = kF32 * kKeys * kHeadSize / 2;
  const kiln_attention_views views = {.q = qkv,
                                      .k = tensor(cache_size),
                                      .v = tensor(cache_size),
                                      .kv_len = tensor(sizeof(int32_t)),
                                      .q_gamma = tensor(kF16 * kHeadSize),
                                      .k_gamma = tensor(kF16 * kHeadSize),
                                      .cos = tensor(table_size),
                                      .sin = tensor(table_size),
                                      .y = y};
  add("attention", desc, views, kiln_attention_plan, kiln_attention_record);
}

Layer::Layer(const VulkanApp& app, kiln_context* context, uint32_t rows, kiln_path path)
    : app_(app), context_(context), rows_(rows), options_{.path = path} {
  const kiln_view stream = tensor(kF32 * rows * kWidth);
  const kiln_view qkv = tensor(kF16 * rows * kQkvWidth);
  const kiln_view attended = tensor(kF16 * rows * kHeads * kHeadSize);
  const kiln_view gated = tensor(kF16 * rows * kHidden);

  const kiln_conv1x1_desc from_stream = {
      .x_type = KILN_TYPE_F32,
      .y_type = KILN_TYPE_F16,
      .norm = {.kind = KILN_NORM_RMS, .gamma_type = KILN_TYPE_F16, .eps = 1e-6f}};
  const kiln_conv1x1_desc to_stream = {
      .x_type = KILN_TYPE_F16, .y_type = KILN_TYPE_F32, .residual_type = KILN_TYPE_F32};
  kiln_conv1x1_desc gate = from_stream;
  gate.activation = KILN_ACTIVATION_SILU;
  gate.gated = true;

  add_conv1x1("qkv", kQkvWidth, kWidth, from_stream, {.x = stream, .y = qkv});
  add_attention(qkv, attended);
  add_conv1x1("attention_output", kWidth, kHeads * kHeadSize, to_stream,
              {.x = attended, .residual = stream, .y = stream});
  add_conv1x1("gate_up", 2 * kHidden, kWidth, gate, {.x = stream, .y = gated});
  add_conv1x1("down", kWidth, kHidden, to_stream, {.x = gated, .residual = stream, .y = stream});
}

}  // namespace kiln::bench
