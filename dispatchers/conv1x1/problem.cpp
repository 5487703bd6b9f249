#include "dispatchers/conv1x1/problem.h"

#include "dispatchers/error.h"

namespace kiln::conv1x1 {
namespace {

kiln_conv1x1_desc with_defaults(kiln_conv1x1_desc desc) {
  if (desc.y_type == KILN_TYPE_NONE) desc.y_type = desc.x_type;
  if (desc.pixels == 0) desc.pixels = desc.rows;
  return desc;
}

void check(const kiln_conv1x1_desc& desc) {
  require_dimension("x: rows", desc.rows);
  require(desc.rows % desc.pixels == 0, "x: pixels ({}) must divide rows ({})", desc.pixels, desc.rows);
  require_float_type("x_type", desc.x_type);
  require_float_type("y_type", desc.y_type);
  require_optional_type("bias_type", desc.bias_type);
  require_optional_type("residual_type", desc.residual_type);
  require(desc.x_layout <= KILN_LAYOUT_NC4HW4, "x_layout {} is not a kiln_layout", uint32_t{desc.x_layout});
  require(desc.y_layout <= KILN_LAYOUT_NC4HW4, "y_layout {} is not a kiln_layout", uint32_t{desc.y_layout});
  require(desc.activation <= KILN_ACTIVATION_GELU, "activation {} is not a kiln_activation",
          uint32_t{desc.activation});
}

uint32_t stored_channels(uint32_t channels, kiln_layout layout) {
  return layout == KILN_LAYOUT_NC4HW4 ? round_up(channels, 4) : channels;
}

uint32_t word_of(uint64_t offset) { return static_cast<uint32_t>(offset / 4); }

}  // namespace

Problem::Problem(const kiln_conv1x1_desc& description)
    : desc(with_defaults(description)), layout(desc.weights) {
  check(desc);
  const uint32_t x_channels = stored_channels(desc.weights.inputs, desc.x_layout);
  const uint32_t y_channels = stored_channels(outputs(), desc.y_layout);
  outline.op = "conv1x1";
  outline.operands = {
      {"x", checked_size("x", {rows(), x_channels, element_size(desc.x_type)})},
      {"weights", layout.size},
      {"bias", checked_size("bias", {outputs(), element_size(desc.bias_type)})},
      {"residual", checked_size("residual", {rows(), y_channels, element_size(desc.residual_type)})},
      {.name = "y",
       .size = checked_size("y", {rows(), y_channels, element_size(desc.y_type)}),
       .written = true,
       .in_place_of = kResidual},
      kScratchOperand,
  };
}

uint32_t Problem::stored_pairs() const { return divide_up(stored_channels(outputs(), desc.y_layout), 2); }

bool Problem::x_is_prepared() const {
  const bool is_rows = desc.x_layout == KILN_LAYOUT_ROWS || desc.pixels == 1;
  return desc.x_type == KILN_TYPE_F16 && is_rows && desc.weights.inputs % kChunkInputs == 0;
}

shaders::WeightsPart Problem::weights_part() const {
  return {.weights = outline.whole(kWeights),
          .chunks = layout.chunks,
          .weight_tiles = layout.tiles,
          .weight_blocks = layout.blocks,
          .weight_groups = layout.groups,
          .scales_word = word_of(layout.scales_offset),
          .terms_word = word_of(layout.terms_offset),
          .gains_word = word_of(layout.gains_offset),
          .duo_of_1024 = 0x64006400,
          .bits = desc.weights.bits,
          .group_chunks = desc.weights.group / kChunkInputs,
          .scale_type = desc.weights.scale_type,
          .mapping = desc.weights.mapping};
}

shaders::InputPart Problem::input_part() const {
  uint32_t alignment = kChunkInputs;
  while (desc.weights.inputs % alignment != 0) alignment /= 4;
  return {.x = outline.whole(kX),
          .inputs = desc.weights.inputs,
          .x_pixels = desc.pixels,
          .x_type = desc.x_type,
          .x_nc4hw4 = desc.x_layout == KILN_LAYOUT_NC4HW4,
          .input_alignment = alignment};
}

shaders::EpiloguePart Problem::epilogue_part() const {
  return {.bias = outline.whole(kBias),
          .residual = outline.whole(kResidual),
          .y = outline.whole(kY),
          .rows = rows(),
          .outputs = outputs(),
          .y_pixels = desc.pixels,
          .bias_type = desc.bias_type,
          .residual_type = desc.residual_type,
          .y_type = desc.y_type,
          .y_nc4hw4 = desc.y_layout == KILN_LAYOUT_NC4HW4,
          .even_outputs = outputs() % 2 == 0,
          .activation = desc.activation};
}

}  // namespace kiln::conv1x1
