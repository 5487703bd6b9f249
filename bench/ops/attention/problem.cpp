#include "bench/ops/attention/problem.h"

#include "bench/ops/attention/golden.h"
#include "bench/ops/attention/signature.h"

namespace kiln::bench {

AttentionProblem::AttentionProblem(Case checked)
    : Problem(std::move(checked)), spec_(read_attention_spec(data())) {}

kiln_status AttentionProblem::plan(kiln_context* context, const kiln_plan_options* options,
                                   kiln_plan** plan) const {
  const kiln_attention_desc desc = describe(spec_);
  return kiln_attention_plan(context, &desc, options, plan);
}

kiln_status AttentionProblem::record(kiln_program* program, const kiln_plan* plan, const Views& views) const {
  const kiln_attention_views bound = {.q = view_of(views, "q"),
                                      .k = view_of(views, "k"),
                                      .v = view_of(views, "v"),
                                      .mask = view_of(views, "mask"),
                                      .kv_len = view_of(views, "kv_len"),
                                      .q_offset = view_of(views, "q_offset"),
                                      .sinks = view_of(views, "sinks"),
                                      .y = view_of(views, kOutput),
                                      .scratch = view_of(views, kScratch)};
  return kiln_attention_record(program, plan, &bound);
}

std::vector<Operand> AttentionProblem::operands() const {
  std::vector<Operand> operands;
  for (const auto& [name, tensor] : data().tensors) {
    if (name == kExpectedOutput) continue;
    operands.push_back({.name = name, .source = tensor, .is_streamed = name == "k" || name == "v"});
  }
  return operands;
}

Tensor AttentionProblem::blank_output() const {
  return {element_type(spec_.output_type()), {spec_.batch, spec_.queries, spec_.heads, spec_.value_size}};
}

std::vector<ExpectedElement> AttentionProblem::golden(const Sampling& sampling) const {
  return bench::golden(spec_, data(), sampling);
}

Work AttentionProblem::work() const {
  size_t pairs = 0;
  size_t keys_read = 0;
  for (size_t sequence = 0; sequence < spec_.batch; ++sequence) {
    for (size_t query = 0; query < spec_.queries; ++query) {
      const KeyRange range = visible_keys(spec_, data(), sequence, query);
      pairs += range.end - range.begin;
    }
    keys_read += visible_keys(spec_, data(), sequence, spec_.queries - 1).end -
                 visible_keys(spec_, data(), sequence, 0).begin;
  }
  size_t bytes = spec_.rows() * spec_.value_size * type_size(element_type(spec_.output_type()));
  for (const Operand& operand : operands()) {
    const Tensor& input = operand.source;
    bytes += operand.is_streamed ? keys_read * spec_.kv_heads * input.shape().back() * type_size(input.type())
                                 : input.bytes().size();
  }
  return {.flops = 2.0 * static_cast<double>(pairs) * spec_.heads * (spec_.head_size + spec_.value_size),
          .bytes = static_cast<double>(bytes)};
}

}  // namespace kiln::bench
