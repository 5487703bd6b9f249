#include "bench/ops/attention/problem.h"

#include <algorithm>

#include "bench/ops/attention/golden.h"
#include "bench/ops/attention/signature.h"

namespace kiln::bench {
namespace {

// Each token's queries, keys and values side by side.
Tensor stack_heads(const AttentionSpec& spec, const Case& data) {
  const size_t tokens = size_t{spec.batch} * spec.queries;
  const size_t width =
      size_t{spec.heads} * spec.head_size + size_t{spec.kv_heads} * (spec.head_size + spec.value_size);
  Tensor stacked(element_type(spec.q_type), {tokens, width});
  uint8_t* next = stacked.bytes().data();
  for (size_t token = 0; token < tokens; ++token) {
    for (const char* name : {"q", "k_new", "v_new"}) {
      const std::span<const uint8_t> part = data.tensors.at(name).bytes();
      next = std::copy_n(&part[token * (part.size() / tokens)], part.size() / tokens, next);
    }
  }
  return stacked;
}

}  // namespace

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
                                      .block_table = view_of(views, "block_table"),
                                      .q_gamma = view_of(views, "q_gamma"),
                                      .k_gamma = view_of(views, "k_gamma"),
                                      .cos = view_of(views, "cos"),
                                      .sin = view_of(views, "sin"),
                                      .y = view_of(views, kOutput),
                                      .scratch = view_of(views, kScratch)};
  return kiln_attention_record(program, plan, &bound);
}

std::vector<Operand> AttentionProblem::operands() const {
  std::vector<Operand> operands = plain_operands(data());
  std::erase_if(operands, [](const Operand& operand) { return operand.name.ends_with("_new"); });
  for (Operand& operand : operands) {
    operand.is_streamed = operand.name == "k" || operand.name == "v";
    if (operand.name == "q" && spec_.appends) operand.source = stack_heads(spec_, data());
  }
  convert_operands(operands, {"q_gamma", "k_gamma"}, spec_.qk_gamma_type);
  convert_operands(operands, {"cos", "sin"}, spec_.rotation.table_type);
  return operands;
}

std::vector<Output> AttentionProblem::outputs() const { return attention_outputs(spec_, data()); }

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
  size_t bytes =
      outputs().front().stored_size() +
      keys_read * spec_.kv_heads * (spec_.key_cache().row_bytes() + spec_.value_cache().row_bytes());
  for (const Operand& operand : operands()) {
    const bool is_table = operand.name == "cos" || operand.name == "sin";
    if (!operand.is_streamed && !is_table) bytes += operand.source.bytes().size();
  }
  return {.flops = 2.0 * static_cast<double>(pairs) * spec_.heads * (spec_.head_size + spec_.value_size),
          .bytes = static_cast<double>(bytes)};
}

}  // namespace kiln::bench
