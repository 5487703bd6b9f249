#include "dispatchers/weights/pack.h"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <vector>

#include "dispatchers/error.h"
#include "dispatchers/rules.h"
#include "dispatchers/weights/cells.h"
#include "dispatchers/weights/float_bits.h"
#include "dispatchers/weights/unaligned.h"

namespace kiln {
namespace {

void check_codes(std::span<const uint8_t> row, uint32_t bits, uint32_t output) {
  uint8_t all_bits = 0;
  for (const uint8_t code : row) all_bits |= code;
  if (all_bits >> bits == 0) return;
  const auto largest = std::ranges::max_element(row);
  require(false, "weights: the code of output {}, input {} is {}, which does not fit {} bits", output,
          largest - row.begin(), *largest, bits);
}

void store_float_bits(std::byte* section, uint64_t index, uint32_t bits, kiln_type type) {
  if (type == KILN_TYPE_F16) {
    std::memcpy(section + index * 2, &bits, 2);
  } else {
    std::memcpy(section + index * 4, &bits, 4);
  }
}

// Gives a bound on the magnitude of the output's weights.
template <kiln_type kType>
double pack_parameters(const WeightLayout& layout, uint32_t output, std::span<const GroupParameters> groups,
                       std::byte* packed) {
  const auto keep = [&](uint64_t section, uint64_t index, uint32_t bits) {
    store_float_bits(packed + section, index, bits, kType);
    return double{std::abs(float_from_bits(bits, kType))};
  };

  const double codes = 1 << layout.format.bits;
  uint64_t index = uint64_t{output} / kTileOutputs * layout.groups * kTileOutputs + output % kTileOutputs;
  double largest = 0;
  for (size_t group = 0; group < groups.size(); ++group, index += kTileOutputs) {
    const double scale = keep(layout.scales_offset, index, groups[group].scale);
    const double term = layout.has_terms() ? keep(layout.terms_offset, index, groups[group].term) : 0;
    if (!std::isfinite(scale + term))
      require(false, "weights: the scale or offset of output {}, group {} is not finite", output, group);
    largest = std::max(
        largest, scale * codes + (layout.format.mapping == KILN_CODES_ZERO_POINT ? scale * term : term));
  }
  return largest;
}

// A bound on the magnitude of a super-group's weights, and of its floats, which kernels scale first.
double largest_in(const SuperGroup& parameters, const kiln_weight_format& format) {
  const auto magnitude = [](uint16_t bits) { return double{std::abs(float_from_bits(bits, KILN_TYPE_F16))}; };
  const bool is_signed = format.mapping == KILN_CODES_SYMMETRIC;
  uint8_t lowest = UINT8_MAX;
  uint8_t highest = 0;
  for (const uint8_t multiple : parameters.multiples) {
    lowest = std::min(lowest, multiple);
    highest = std::max(highest, multiple);
  }
  const int most =
      is_signed ? std::max(kSignedMultipleBias - lowest, highest - kSignedMultipleBias) : highest;
  return (magnitude(parameters.scale) * (1 << format.bits) + magnitude(parameters.minimum)) *
         std::max(most, 1);
}

// As pack_parameters.
double pack_super_groups(const WeightStack& stack, uint32_t output, std::byte* packed) {
  constexpr size_t kTileRowSize = size_t{kTileOutputs} * 2;
  const WeightLayout& layout = stack.layout();
  const uint32_t count = layout.format.inputs / kSuperGroupInputs;
  const size_t first = size_t{output} / kTileOutputs * count;
  const size_t pair = output % kTileOutputs / 2;
  const size_t side = output % 2;
  const size_t floats = layout.super_group_floats();

  const auto [source, source_output] = stack.locate(output);
  double largest = 0;
  for (uint32_t index = 0; index < count; ++index) {
    const SuperGroup parameters = source.read_super_group(source_output, index);
    std::byte* multiples =
        packed + layout.scales_offset + (first + index) * 8 * kTileRowSize + pair * 4 + side * 2;
    for (size_t i = 0; i < 8; ++i) std::memcpy(multiples + i * kTileRowSize, &parameters.multiples[2 * i], 2);
    std::byte* terms =
        packed + layout.terms_offset + ((first + index) * kTileRowSize + pair * 4) * floats + side * 2;
    store(terms, parameters.scale);
    if (floats == 2) store(terms + 4, parameters.minimum);

    const double bound = largest_in(parameters, layout.format);
    require(std::isfinite(bound), "weights: the scale or minimum of output {}, super-group {} is not finite",
            output, index);
    largest = std::max(largest, bound);
  }
  return largest;
}

double largest_finite_f32(std::span<const uint8_t> row) {
  constexpr uint32_t kInfinityBits = 0x7f800000;
  uint32_t largest = 0;
  for (size_t i = 0; i < row.size(); i += 4) {
    const uint32_t bits = load<uint32_t>(&row[i]) & 0x7fffffff;
    largest = std::max(largest, bits < kInfinityBits ? bits : 0);
  }
  return float_from_bits(largest, KILN_TYPE_F32);
}

// The power of two that brings `largest` just under 2^15, as far as `type` reaches.
float gain_for(double largest, kiln_type type) {
  if (largest == 0) return 1;
  const int exponent = 14 - std::ilogb(largest);
  return std::ldexp(1.0f,
                    type == KILN_TYPE_F16 ? std::clamp(exponent, -14, 15) : std::clamp(exponent, -126, 126));
}

// Reads one output into `row` and `groups`, and packs all of it but its values.
void take_output(const WeightStack& stack, uint32_t output, std::span<uint8_t> row,
                 std::span<GroupParameters> groups, std::byte* packed) {
  const WeightLayout& layout = stack.layout();
  double largest = 0;
  if (output < layout.format.outputs) {
    const auto [source, source_output] = stack.locate(output);
    source.read_values(source_output, row);
    if (layout.format.bits < 8) check_codes(row, layout.format.bits, output);
    if (layout.format.bits == 32) largest = largest_finite_f32(row);
    if (layout.has_super_groups()) {
      largest = pack_super_groups(stack, output, packed);
    } else if (!layout.dense()) {
      source.read_parameters(source_output, groups);
      largest = layout.format.scale_type == KILN_TYPE_F16
                    ? pack_parameters<KILN_TYPE_F16>(layout, output, groups, packed)
                    : pack_parameters<KILN_TYPE_F32>(layout, output, groups, packed);
    }
  } else {
    std::ranges::fill(row, 0);
  }
  const kiln_type type = layout.gain_type();
  store_float_bits(packed + layout.gains_offset, output, bits_from_float(gain_for(largest, type), type),
                   type);
}

}  // namespace

void pack_weights(const WeightStack& stack, std::span<std::byte> packed) {
  const WeightLayout& layout = stack.layout();
  require(packed.size() == layout.size, "weights: packed must be {} bytes, not {}", layout.size,
          packed.size());
  std::memset(packed.data(), 0, kWeightsHeaderSize);
  std::memset(packed.data() + layout.scales_offset, 0, layout.gains_offset - layout.scales_offset);

  const size_t row_size =
      size_t{layout.blocks} * kBlockChunks * kChunkInputs * std::max(layout.format.bits / 8, 1u);
  RowPair rows = {std::vector<uint8_t>(row_size), std::vector<uint8_t>(row_size)};
  std::vector<GroupParameters> groups(layout.groups);
  for (uint32_t output = 0; output < layout.tiles * kTileOutputs; output += 2) {
    take_output(stack, output, rows[0], groups, packed.data());
    take_output(stack, output + 1, rows[1], groups, packed.data());
    const size_t tile_offset = size_t{output} / kTileOutputs * layout.blocks * layout.block_size();
    pack_cells(rows, layout, output % kTileOutputs / 2, packed.data() + kWeightsHeaderSize + tile_offset);
  }
  write_weights_header(layout, packed);
}

}  // namespace kiln
