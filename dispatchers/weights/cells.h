// Puts values in the order that shaders/conv1x1/weights.h reads them.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "dispatchers/weights/layout.h"

namespace kiln {

// Two neighbouring outputs, padded to whole blocks: codes that fit their bits, one a byte, or dense floats.
using RowPair = std::array<std::vector<uint8_t>, 2>;

// Writes every cell of a tile's pair number `pair`.
void pack_cells(const RowPair& rows, const WeightLayout& layout, uint32_t pair, std::byte* tile);

}  // namespace kiln
