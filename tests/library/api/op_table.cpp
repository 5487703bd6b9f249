#include "tests/library/api/op_table.h"

namespace kiln::test {
namespace {

template <class Desc, class Views>
OpEntry entry(kiln_status (*plan)(kiln_context*, const Desc*, const kiln_plan_options*, kiln_plan**),
              kiln_status (*record)(kiln_program*, const kiln_plan*, const Views*), OpEntry data) {
  data.function = reinterpret_cast<void (*)()>(plan);
  data.plan_blank = [=](kiln_context* context, bool has_desc, kiln_plan** made) {
    const Desc desc{};
    return plan(context, has_desc ? &desc : nullptr, nullptr, made);
  };
  data.record_blank = [=](kiln_program* program, const kiln_plan* made, bool has_views) {
    const Views views{};
    return record(program, made, has_views ? &views : nullptr);
  };
  return data;
}

}  // namespace

std::vector<OpEntry> op_entries() {
  return {
      entry(kiln_conv1x1_plan, kiln_conv1x1_record,
            {"conv1x1",
             "conv1x1 m=3 n=67 k=70 bias_type=f16 residual_type=f16 norm=layer gamma_type=f16 beta_type=f16",
             {{"y", "residual"}}}),
      entry(kiln_conv1x1_plan, kiln_conv1x1_record,
            {"conv1x1_split", "conv1x1 m=5 n=70 k=64 norm=rms y2_outputs=22 y3_outputs=18"}),
      entry(
          kiln_attention_plan, kiln_attention_record,
          {"attention",
           "attention queries=3 keys=900 heads=3 kv_heads=1 head_size=15 mask=random sinks_type=f16 kv_len=1"
           " q_offset=1"}),
      entry(kiln_attention_plan, kiln_attention_record,
            {"attention_appending",
             "attention queries=5 keys=20 head_size=16 k_type=q8 kv_len=1 block_keys=8 appends=1 "
             "qk_gamma_type=f16 pairs=4"}),
      entry(kiln_norm_plan, kiln_norm_record, {"rms_norm", "rms_norm m=3 c=67", {{"y", "x"}}}),
      entry(kiln_norm_plan, kiln_norm_record,
            {"layer_norm", "layer_norm m=3 c=67 beta_type=f16", {{"y", "x"}}}),
      entry(kiln_rope_plan, kiln_rope_record,
            {"rope", "rope tokens=3 heads=3 head_size=14 positions=9", {{"y", "x"}}}),
      entry(kiln_kv_append_plan, kiln_kv_append_record,
            {"kv_append", "kv_append tokens=3 keys=20 head_size=16 block_keys=8"}),
      entry(kiln_softmax_plan, kiln_softmax_record,
            {"softmax", "softmax m=1 c=20001 x_type=f32", {{"y", "x"}}}),
      entry(kiln_elementwise_plan, kiln_elementwise_record,
            {"elementwise", "elementwise m=3 c=67", {{"y", "a"}, {"y", "b"}}}),
      entry(kiln_elementwise_plan, kiln_elementwise_record,
            {"elementwise_row", "elementwise m=3 c=67 b_is_row=1", {{"y", "a"}}}),
      entry(kiln_embedding_plan, kiln_embedding_record,
            {"embedding", "embedding tokens=3 vocabulary=20 width=67"}),
      entry(kiln_top_k_plan, kiln_top_k_record, {"top_k", "top_k m=3 c=5001 k=7"}),
      entry(kiln_convert_plan, kiln_convert_record, {"convert", "convert m=3 c=67"}),
  };
}

}  // namespace kiln::test
