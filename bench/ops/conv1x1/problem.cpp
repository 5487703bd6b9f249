#include "bench/ops/conv1x1/problem.h"

#include "bench/ops/conv1x1/golden.h"
#include "bench/ops/conv1x1/signature.h"

namespace kiln::bench {
namespace {

Operand activation_operand(const std::string& name, const Tensor& rows, const ActivationLayout& layout) {
  return {.name = name, .source = rows, .encode = [=] { return layout.to_stored(rows); }};
}

}  // namespace

Conv1x1Problem::Conv1x1Problem(Case checked)
    : Problem(std::move(checked)),
      spec_(read_conv1x1_spec(data())),
      weights_(spec_, data()),
      desc_(describe(spec_)) {
  desc_.weights = weights_.format();
}

kiln_status Conv1x1Problem::plan(kiln_context* context, const kiln_plan_options* options,
                                 kiln_plan** plan) const {
  return kiln_conv1x1_plan(context, &desc_, options, plan);
}

kiln_status Conv1x1Problem::record(kiln_program* program, const kiln_plan* plan, const Views& views) const {
  const kiln_conv1x1_views bound = {.x = view_of(views, "x"),
                                    .weights = view_of(views, "weights"),
                                    .bias = view_of(views, "bias"),
                                    .residual = view_of(views, spec_.in_place ? kOutput : "residual"),
                                    .gamma = view_of(views, "gamma"),
                                    .beta = view_of(views, "beta"),
                                    .y = view_of(views, kOutput),
                                    .y2 = view_of(views, "y2"),
                                    .y3 = view_of(views, "y3"),
                                    .scratch = view_of(views, kScratch)};
  return kiln_conv1x1_record(program, plan, &bound);
}

std::vector<Operand> Conv1x1Problem::operands() const {
  std::vector<Operand> operands = {
      weights_.operand(),
      activation_operand("x", data().tensors.at("x"), {spec_.x_layout, spec_.m, spec_.k, spec_.pixels})};
  for (const char* name : {"bias", "gamma", "beta"}) {
    if (const Tensor* vector = data().find(name)) operands.push_back({name, *vector});
  }
  if (const Tensor* residual = data().find("residual")) {
    operands.push_back(
        activation_operand(spec_.in_place ? kOutput : "residual", *residual, y_layout(spec_.y_outputs())));
  }
  return operands;
}

std::vector<Output> Conv1x1Problem::outputs() const {
  std::vector<Output> outputs;
  Columns columns;
  for (const auto& [name, width] :
       {std::pair(kOutput, spec_.y_outputs()), {"y2", spec_.y2_outputs}, {"y3", spec_.y3_outputs}}) {
    if (width == 0) break;
    columns = {columns.first + columns.count, width};
    const ActivationLayout layout = y_layout(width);
    outputs.push_back({.name = name,
                       .type = element_type(spec_.output_type()),
                       .shape = layout.stored_shape(),
                       .golden =
                           [this, columns](const Sampling& sampling, const Tensors& /*written*/) {
                             return golden(spec_, data(), columns, sampling);
                           },
                       .decode = [layout](const Tensor& stored) { return layout.to_rows(stored); }});
  }
  return outputs;
}

Work Conv1x1Problem::work() const {
  size_t bytes = weights_.packed_size();
  for (const Operand& operand : operands()) bytes += operand.is_streamed ? 0 : operand.source.bytes().size();
  for (const Output& output : outputs()) bytes += output.stored_size();
  return {.flops = 2.0 * spec_.m * spec_.n * spec_.k, .bytes = static_cast<double>(bytes)};
}

}  // namespace kiln::bench
