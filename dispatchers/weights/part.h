// What shaders/conv1x1/weights.h needs to read packed weights.
#pragma once

#include "dispatchers/weights/layout.h"
#include "generated/shaders.h"

namespace kiln {

inline shaders::WeightsPart weights_part(const WeightLayout& layout, pack::BufferRef weights) {
  const auto word_of = [](uint64_t offset) { return static_cast<uint32_t>(offset / 4); };
  return {.weights = weights,
          .chunks = layout.chunks,
          .weight_tiles = layout.tiles,
          .weight_blocks = layout.blocks,
          .weight_groups = layout.groups,
          .scales_word = word_of(layout.scales_offset),
          .terms_word = word_of(layout.terms_offset),
          .gains_word = word_of(layout.gains_offset),
          .duo_of_1024 = 0x64006400,
          .bits = layout.format.bits,
          .group_chunks = layout.format.group / kChunkInputs,
          .scale_type = layout.format.scale_type,
          .mapping = layout.format.mapping};
}

}  // namespace kiln
