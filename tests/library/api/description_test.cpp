// Descriptions and views that break one op's own rules.
#include <cmath>

#include "tests/library/support/call.h"
#include "tests/library/support/device.h"
#include "tests/library/support/refusal.h"

namespace kiln::test {
namespace {

constexpr kiln_type kF16 = KILN_TYPE_F16;
constexpr kiln_weight_format kCodes = {
    .outputs = 8, .inputs = 64, .bits = 4, .group = 32, .scale_type = kF16};

class Description : public OnDevice {
 protected:
  template <class Desc>
  auto planner(kiln_status (*plan)(kiln_context*, const Desc*, const kiln_plan_options*, kiln_plan**)) const {
    return [this, plan](const Desc& desc) {
      const kiln_plan_options options = {.path = KILN_PATH_NOSUBGROUP};
      PlanHandle made;
      const kiln_status status = plan(context(), &desc, &options, out(made));
      EXPECT_EQ(made != nullptr, status == KILN_OK);
      return status;
    };
  }
};

TEST_F(Description, OfConv1x1) {
  expect_refusals(kiln_conv1x1_desc{.rows = 6, .weights = kCodes, .x_type = kF16}, planner(kiln_conv1x1_plan),
                  {{"rows", [](auto& desc) { desc.rows = UINT32_MAX; }},
                   {"pixels", [](auto& desc) { desc.pixels = 4; }},
                   {"outputs", [](auto& desc) { desc.weights.outputs = 0; }},
                   {"bits", [](auto& desc) { desc.weights.bits = 7; }},
                   {"dense", [](auto& desc) { desc.weights.bits = 16; }},
                   {"group", [](auto& desc) { desc.weights.group = 24; }},
                   {"scales", [](auto& desc) { spoil(desc.weights.scale_type); }},
                   {"mapping", [](auto& desc) { spoil(desc.weights.mapping); }},
                   {"x_type", [](auto& desc) { desc.x_type = KILN_TYPE_Q8; }},
                   {"y_type", [](auto& desc) { spoil(desc.y_type); }},
                   {"bias_type", [](auto& desc) { spoil(desc.bias_type); }},
                   {"residual_type", [](auto& desc) { spoil(desc.residual_type); }},
                   {"x_layout", [](auto& desc) { spoil(desc.x_layout); }},
                   {"y_layout", [](auto& desc) { desc.y_layout = KILN_LAYOUT_NCHW; }},
                   {"activation", [](auto& desc) { spoil(desc.activation); }},
                   {"norm.kind", [](auto& desc) { spoil(desc.norm.kind); }},
                   {"need a norm.kind", [](auto& desc) { desc.norm.gamma_type = kF16; }},
                   {"two halves", [](auto& desc) { desc.gated = true, desc.weights.outputs = 6; }},
                   {"needs y2_outputs", [](auto& desc) { desc.y3_outputs = 2; }},
                   {"must leave y some", [](auto& desc) { desc.y2_outputs = desc.y3_outputs = 1U << 31; }},
                   {"even width", [](auto& desc) { desc.y2_outputs = 3; }},
                   {"rules out", [](auto& desc) { desc.y2_outputs = 2, desc.gated = true; }},
                   {"rules out", [](auto& desc) { desc.y2_outputs = 2, desc.residual_type = kF16; }},
                   {"2^56", [](auto& desc) { desc.weights.outputs = desc.weights.inputs = 1 << 30; }}});
}

TEST_F(Description, OfAttention) {
  const kiln_attention_desc valid = {.batch = 1,
                                     .queries = 1,
                                     .keys = 9,
                                     .heads = 4,
                                     .kv_heads = 2,
                                     .head_size = 8,
                                     .q_type = kF16,
                                     .k_type = kF16,
                                     .v_type = kF16};
  expect_refusals(valid, planner(kiln_attention_plan),
                  {{"keys", [](auto& desc) { desc.keys = 0; }},
                   {"kv_heads", [](auto& desc) { desc.kv_heads = 0; }},
                   {"kv_heads", [](auto& desc) { desc.kv_heads = 3; }},
                   {"head_size", [](auto& desc) { desc.head_size = 513; }},
                   {"value_size", [](auto& desc) { desc.value_size = 513; }},
                   {"q_type", [](auto& desc) { desc.q_type = KILN_TYPE_Q8; }},
                   {"k_type", [](auto& desc) { spoil(desc.k_type); }},
                   {"v_type", [](auto& desc) { desc.v_type = KILN_TYPE_NONE; }},
                   {"y_type", [](auto& desc) { spoil(desc.y_type); }},
                   {"mask_type", [](auto& desc) { spoil(desc.mask_type); }},
                   {"sinks_type", [](auto& desc) { spoil(desc.sinks_type); }},
                   {"scale", [](auto& desc) { desc.scale = NAN; }},
                   {"softcap", [](auto& desc) { desc.softcap = -1; }},
                   {"softcap", [](auto& desc) { desc.softcap = INFINITY; }},
                   {"multiple of 8", [](auto& desc) { desc.v_type = KILN_TYPE_Q4, desc.value_size = 12; }},
                   {"block_keys", [](auto& desc) { desc.paging.blocks = 4; }},
                   {"blocks", [](auto& desc) { desc.paging.block_keys = 4; }},
                   {"need `appends`", [](auto& desc) { desc.qk_gamma_type = kF16; }},
                   {"q_offset", [](auto& desc) { desc.appends = desc.has_q_offset = true; }},
                   {"multiples of 8", [](auto& desc) { desc.appends = true, desc.head_size = 12; }},
                   {"pairs", [](auto& desc) { desc.appends = true, desc.rotation = {5, 9, kF16}; }},
                   {"2^56", [](auto& desc) { desc.batch = desc.queries = 1 << 30; }}});
}

TEST_F(Description, OfNorm) {
  expect_refusals(kiln_norm_desc{2, 8, {KILN_NORM_RMS}, kF16}, planner(kiln_norm_plan),
                  {{"norm.kind", [](auto& desc) { desc.norm.kind = KILN_NORM_NONE; }},
                   {"norm.kind", [](auto& desc) { spoil(desc.norm.kind); }},
                   {"gamma_type", [](auto& desc) { spoil(desc.norm.gamma_type); }},
                   {"beta_type", [](auto& desc) { spoil(desc.norm.beta_type); }},
                   {"eps", [](auto& desc) { desc.norm.eps = -1; }},
                   {"eps", [](auto& desc) { desc.norm.eps = NAN; }}});
}

TEST_F(Description, OfRope) {
  expect_refusals(kiln_rope_desc{2, 1, 8, {4, 9, kF16}, kF16}, planner(kiln_rope_plan),
                  {{"head_size", [](auto& desc) { desc.head_size = 514; }},
                   {"pairs", [](auto& desc) { desc.rotation.pairs = 5; }},
                   {"positions", [](auto& desc) { desc.rotation.positions = 0; }},
                   {"table_type", [](auto& desc) { spoil(desc.rotation.table_type); }}});
}

TEST_F(Description, OfKvAppend) {
  expect_refusals(kiln_kv_append_desc{1, 1, 9, 1, 8, kF16, KILN_TYPE_Q8}, planner(kiln_kv_append_plan),
                  {{"multiple of 8", [](auto& desc) { desc.head_size = 12; }},
                   {"x_type", [](auto& desc) { desc.x_type = KILN_TYPE_Q8; }},
                   {"cache_type", [](auto& desc) { spoil(desc.cache_type); }},
                   {"blocks", [](auto& desc) { desc.paging.block_keys = 4; }}});
}

TEST_F(Description, OfSoftmax) {
  expect_refusals(kiln_softmax_desc{2, 8, 0, kF16}, planner(kiln_softmax_plan),
                  {{"scale", [](auto& desc) { desc.scale = -1; }},
                   {"scale", [](auto& desc) { desc.scale = INFINITY; }},
                   {"y_type", [](auto& desc) { spoil(desc.y_type); }}});
}

TEST_F(Description, OfElementwise) {
  expect_refusals(kiln_elementwise_desc{2, 8, KILN_OPERATION_ADD, kF16, kF16}, planner(kiln_elementwise_plan),
                  {{"operation", [](auto& desc) { spoil(desc.operation); }},
                   {"b_type", [](auto& desc) { desc.b_type = KILN_TYPE_NONE; }}});
}

TEST_F(Description, OfEmbedding) {
  expect_refusals(kiln_embedding_desc{2, kCodes, kF16}, planner(kiln_embedding_plan),
                  {{"tokens", [](auto& desc) { desc.tokens = 0; }},
                   {"y_type", [](auto& desc) { desc.y_type = KILN_TYPE_NONE; }},
                   {"scale", [](auto& desc) { desc.scale = NAN; }}});
}

TEST_F(Description, OfTopK) {
  expect_refusals(kiln_top_k_desc{2, 300, 1, kF16}, planner(kiln_top_k_plan),
                  {{"k must be", [](auto& desc) { desc.k = 0; }},
                   {"to 256", [](auto& desc) { desc.k = 257; }},
                   {"to 8", [](auto& desc) { desc.k = 9, desc.columns = 8; }}});
}

TEST_F(Description, OfConvert) {
  expect_refusals(kiln_convert_desc{6, 8, 0, kF16}, planner(kiln_convert_plan),
                  {{"pixels", [](auto& desc) { desc.pixels = 4; }},
                   {"x_layout", [](auto& desc) { spoil(desc.x_layout); }},
                   {"y_layout", [](auto& desc) { spoil(desc.y_layout); }}});
}

TEST_F(Description, MustAskForEachViewThatACallGives) {
  const Call call(context(), "conv1x1 m=2 n=8 k=64");
  bench::Views views = call.views;
  views["bias"] = views.at("x");
  EXPECT_THAT(call.record(make_program(context()).get(), views), is_invalid("bias is given"));
}

TEST_F(Description, MustGiveAnOutputTheTypeOfTheInputThatItReplaces) {
  const Call call(context(), "conv1x1 m=2 n=8 k=64 residual_type=f32");
  bench::Views views = call.views;
  views["y"] = views.at("residual");
  EXPECT_THAT(call.record(make_program(context()).get(), views), is_invalid("y overlaps residual"));
}

}  // namespace
}  // namespace kiln::test
