#include "dispatchers/weights/part.h"

#include "dispatchers/slices.h"

namespace kiln {

// Not one row, which would have to fit a binding.
Operand weights_operand(const WeightLayout& layout) {
  return {.name = "weights", .size = layout.size, .row_size = KILN_VIEW_ALIGNMENT};
}

std::vector<shaders::WeightsPart> weight_windows(const WeightLayout& layout, const pack::BufferRef& weights,
                                                 const DeviceFacts& device) {
  // A row of a section is a tile's.
  const auto section = [&](uint64_t begin, uint64_t end) -> pack::BufferRef {
    if (begin == end) return {};
    return {.operand = weights.operand,
            .offset = begin,
            .size = end - begin,
            .stride = (end - begin) / layout.tiles};
  };
  const pack::BufferRef values = section(kWeightsHeaderSize, layout.scales_offset);
  const pack::BufferRef scales = section(layout.scales_offset, layout.terms_offset);
  const pack::BufferRef terms = section(layout.terms_offset, layout.gains_offset);
  const pack::BufferRef gains = section(layout.gains_offset, layout.size);

  std::vector<shaders::WeightsPart> windows;
  for (const Slice& tiles : slices_in_reach(layout.tiles, {values, scales, terms, gains}, device)) {
    windows.push_back({.weights = tiles.of(values),
                       .scales = tiles.of(scales),
                       .terms = tiles.of(terms),
                       .gains = tiles.of(gains),
                       .chunks = layout.chunks,
                       .first_tile = tiles.first,
                       .weight_tiles = tiles.count,
                       .weight_blocks = layout.blocks,
                       .weight_groups = layout.groups,
                       .duo_of_1024 = 0x64006400,
                       .bits = layout.format.bits,
                       .group_chunks = layout.format.group / kChunkInputs,
                       .scale_type = layout.format.scale_type,
                       .mapping = layout.format.mapping,
                       .super_groups = layout.has_super_groups(),
                       .windowed = tiles.count != layout.tiles});
  }
  return windows;
}

}  // namespace kiln
