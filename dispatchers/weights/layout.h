// Where everything lies in packed weights. docs/weights.md describes the format.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include "kiln/weights.h"

namespace kiln {

inline constexpr uint32_t kChunkInputs = 16;
inline constexpr uint32_t kBlockChunks = 4;
inline constexpr uint32_t kTileOutputs = 16;
inline constexpr uint32_t kSuperGroupInputs = 256;
inline constexpr uint32_t kWeightsHeaderSize = 128;

struct WeightLayout {
  // Throws if no packed weights could have this format.
  explicit WeightLayout(const kiln_weight_format& weights);

  bool dense() const { return format.bits >= 16; }
  // With super-groups, the scales section holds the groups' multiples, and the terms section their floats.
  bool has_super_groups() const { return format.super_group != 0; }
  bool has_terms() const { return format.mapping != KILN_CODES_SYMMETRIC || has_super_groups(); }
  // The f16s of one super-group of one output.
  uint32_t super_group_floats() const { return format.mapping == KILN_CODES_MINIMUM ? 2 : 1; }
  kiln_type gain_type() const { return dense() ? KILN_TYPE_F32 : format.scale_type; }
  // Of one tile's outputs by kBlockChunks chunks.
  uint32_t block_size() const { return kTileOutputs * kBlockChunks * kChunkInputs * format.bits / 8; }

  kiln_weight_format format;
  uint32_t chunks = 0;
  uint32_t blocks = 0;  // A tile.
  uint32_t tiles = 0;
  uint32_t groups = 0;  // An output.
  // Bytes from the start.
  uint64_t scales_offset = 0;
  uint64_t terms_offset = 0;
  uint64_t gains_offset = 0;
  uint64_t size = 0;
};

void write_weights_header(const WeightLayout& layout, std::span<std::byte> packed);
// Checks the header against the size of `packed`.
kiln_weight_format read_weights_header(std::span<const std::byte> packed);

}  // namespace kiln
