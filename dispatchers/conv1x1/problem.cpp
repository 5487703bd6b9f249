#include "dispatchers/conv1x1/problem.h"

#include "dispatchers/error.h"
#include "dispatchers/weights/part.h"

namespace kiln::conv1x1 {
namespace {

kiln_conv1x1_desc with_defaults(kiln_conv1x1_desc desc) {
  desc.y_type = type_or(desc.y_type, desc.x_type);
  desc.pixels = checked_pixels(desc.rows, desc.pixels);
  return desc;
}

void check(const kiln_conv1x1_desc& desc) {
  require_float_type("x_type", desc.x_type);
  require_float_type("y_type", desc.y_type);
  require_optional_type("bias_type", desc.bias_type);
  require_optional_type("residual_type", desc.residual_type);
  require(desc.x_layout <= KILN_LAYOUT_NC4HW4, "x_layout {} is not a kiln_layout that conv1x1 takes",
          uint32_t{desc.x_layout});
  require(desc.y_layout <= KILN_LAYOUT_NC4HW4, "y_layout {} is not a kiln_layout that conv1x1 takes",
          uint32_t{desc.y_layout});
  require(desc.activation <= KILN_ACTIVATION_GELU, "activation {} is not a kiln_activation",
          uint32_t{desc.activation});
}

void check_fusions(const kiln_conv1x1_desc& desc) {
  const uint32_t outputs = desc.weights.outputs;
  norm::check(desc.norm);
  require(!desc.gated || outputs % 4 == 0,
          "gated weights must be two halves with an even number of outputs each, not {} in all", outputs);
  if (desc.y2_outputs == 0 && desc.y3_outputs == 0) return;
  require(desc.y2_outputs != 0, "y3_outputs needs y2_outputs");
  require(uint64_t{desc.y2_outputs} + desc.y3_outputs < outputs,
          "y2_outputs ({}) and y3_outputs ({}) must leave y some of the {} outputs", desc.y2_outputs,
          desc.y3_outputs, outputs);
  require((outputs | desc.y2_outputs | desc.y3_outputs) % 2 == 0,
          "y, y2 and y3 must each have an even width");
  require(!desc.gated && desc.residual_type == KILN_TYPE_NONE && desc.y_layout == KILN_LAYOUT_ROWS,
          "y2 rules out a gate, a residual and NC4HW4");
}

}  // namespace

Problem::Problem(const kiln_conv1x1_desc& description)
    : desc(with_defaults(description)), layout(desc.weights) {
  check(desc);
  check_fusions(desc);
}

OpPlan Problem::outline(const kiln_plan_options& options) const {
  const uint32_t inputs = desc.weights.inputs;
  const uint32_t y_channels = stored_channels(outputs() - desc.y2_outputs - desc.y3_outputs, desc.y_layout);
  OpPlan plan = outline_of(
      "conv1x1",
      {
          in_layout(input("x", desc.x_type, {rows(), stored_channels(inputs, desc.x_layout)}), desc.x_layout),
          weights_operand(layout),
          input("bias", desc.bias_type, {desc.weights.outputs}),
          in_layout(input("residual", desc.residual_type, {rows(), y_channels}), desc.y_layout),
          input("gamma", desc.norm.gamma_type, {inputs}),
          input("beta", desc.norm.beta_type, {inputs}),
          in_layout(output("y", desc.y_type, {rows(), y_channels}), desc.y_layout),
          output("y2", desc.y_type, {rows(), desc.y2_outputs}),
          output("y3", desc.y_type, {rows(), desc.y3_outputs}),
      },
      options);
  plan.allow_in_place(kY, kResidual);
  return plan;
}

uint32_t Problem::items() const {
  const bool only_rows = desc.x_layout == KILN_LAYOUT_ROWS && desc.y_layout == KILN_LAYOUT_ROWS;
  return only_rows ? rows() : rows() / desc.pixels;
}

Problem Problem::of_items(const Slice& slice) const {
  Problem part = *this;
  part.desc.rows = rows() / slice.items * slice.count;
  for (const OperandIndex operand : {kX, kResidual, kY, kY2, kY3})
    part.ranges[operand] = slice.of(ranges[operand]);
  return part;
}

uint32_t Problem::stored_pairs() const { return divide_up(stored_channels(outputs(), desc.y_layout), 2); }

bool Problem::x_is_prepared() const {
  const bool is_rows = desc.x_layout == KILN_LAYOUT_ROWS || desc.pixels == 1;
  return desc.x_type == KILN_TYPE_F16 && is_rows && !ranges[kX].is_loose &&
         desc.weights.inputs % kChunkInputs == 0 && !has_norm();
}

norm::Rows Problem::x_rows() const {
  const uint32_t pixels = desc.x_layout == KILN_LAYOUT_NC4HW4 ? desc.pixels : 0;
  return {rows(), norm::input_part(ranges[kX], desc.x_type, desc.weights.inputs, pixels),
          norm::normalise_part(desc.norm, ranges[kGamma], ranges[kBeta])};
}

shaders::EpiloguePart Problem::epilogue_part() const {
  return {.bias = ranges[kBias],
          .residual = ranges[kResidual],
          .y = ranges[kY],
          .y2 = ranges[kY2],
          .y3 = ranges[kY3],
          .rows = rows(),
          .outputs = outputs(),
          .y_pixels = desc.pixels,
          .y_outputs = outputs() - desc.y2_outputs - desc.y3_outputs,
          .y2_outputs = desc.y2_outputs,
          .residual_stride = stride_in_elements(ranges[kResidual], desc.residual_type),
          .y_stride = stride_in_elements(ranges[kY], desc.y_type),
          .y2_stride = stride_in_elements(ranges[kY2], desc.y_type),
          .y3_stride = stride_in_elements(ranges[kY3], desc.y_type),
          .bias_type = desc.bias_type,
          .residual_type = desc.residual_type,
          .y_type = desc.y_type,
          .y_nc4hw4 = desc.y_layout == KILN_LAYOUT_NC4HW4,
          .even_outputs = outputs() % 2 == 0,
          .activation = desc.activation,
          .gated = desc.gated,
          .y_parts = 1u + (desc.y2_outputs != 0 ? 1 : 0) + (desc.y3_outputs != 0 ? 1 : 0)};
}

}  // namespace kiln::conv1x1
