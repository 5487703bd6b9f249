#include "dispatchers/weights/pack.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstring>
#include <vector>

#include "dispatchers/error.h"
#include "dispatchers/rules.h"

namespace kiln {
namespace {

constexpr size_t kBlockCells = size_t{kTileOutputs} / 2 * kBlockChunks;

using RowPair = std::array<std::vector<uint8_t>, 2>;

// Squeezes the low kBits of bytes 0, 2, 4 and 6 together.
template <uint32_t kBits>
uint32_t squeeze_even_codes(uint64_t codes) {
  codes &= 0x0001000100010001 * ((1u << kBits) - 1);
  codes = (codes | codes >> (16 - kBits)) & (0x0000000100000001 * ((1u << 2 * kBits) - 1));
  return static_cast<uint32_t>((codes | codes >> (32 - 2 * kBits)) & ((uint64_t{1} << 4 * kBits) - 1));
}

// Adds kBits of eight codes to a plane, as the four duos of `quarter`: even inputs in the words' low halves.
template <uint32_t kBits>
void add_to_plane(uint64_t codes, uint32_t quarter, uint32_t* plane) {
  const uint32_t even = squeeze_even_codes<kBits>(codes);
  const uint32_t odd = squeeze_even_codes<kBits>(codes >> 8);
  const uint32_t first_bit = quarter * 4 * kBits;
  plane[first_bit / 16] |= ((even & 0xffff) | odd << 16) << (first_bit % 16);
  if constexpr (kBits == 8) plane[first_bit / 16 + 1] = even >> 16 | (odd & 0xffff0000);
}

template <uint32_t kBits>
std::array<uint32_t, kBits> make_cell(const RowPair& rows, size_t chunk) {
  constexpr size_t kOctetSize = std::max(kBits, 8u);
  std::array<uint32_t, kBits> cell{};
#pragma GCC unroll 4
  for (uint32_t quarter = 0; quarter < 4; ++quarter) {
    const uint8_t* octet = rows[quarter % 2].data() + (chunk * 2 + quarter / 2) * kOctetSize;
    if constexpr (kBits >= 16) {
      std::memcpy(&cell[quarter * kBits / 4], octet, kOctetSize);
    } else {
      uint64_t codes = 0;
      std::memcpy(&codes, octet, sizeof codes);
      add_to_plane<kBits == 3 ? 2 : kBits>(codes, quarter, cell.data());
      if constexpr (kBits == 3) add_to_plane<1>(codes >> 2, quarter, &cell[2]);
    }
  }
  return cell;
}

// A block holds the first piece of each of its cells, then the next. Pieces are as wide as loads can be.
template <uint32_t kBits>
void pack_pair(const RowPair& rows, const WeightLayout& layout, uint32_t pair, std::byte* tile) {
  constexpr size_t kWidestPiece = kBits < 4 ? 2 : 4;
  for (size_t chunk = 0; chunk < size_t{layout.blocks} * kBlockChunks; ++chunk) {
    const std::array<uint32_t, kBits> cell = make_cell<kBits>(rows, chunk);
    std::byte* block = tile + chunk / kBlockChunks * kBlockCells * sizeof cell;
    const size_t slot = size_t{pair} * kBlockChunks + chunk % kBlockChunks;
    for (size_t word = 0; word < kBits; word += kWidestPiece) {
      const size_t piece = std::min(kWidestPiece, kBits - word);
      std::memcpy(block + (word * kBlockCells + slot * piece) * 4, &cell[word], piece * 4);
    }
  }
}

auto pair_packer(uint32_t bits) {
  switch (bits) {
    case 2:
      return pack_pair<2>;
    case 3:
      return pack_pair<3>;
    case 4:
      return pack_pair<4>;
    case 8:
      return pack_pair<8>;
    case 16:
      return pack_pair<16>;
    default:
      return pack_pair<32>;
  }
}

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
double pack_parameters(const WeightStack& stack, uint32_t output, std::byte* packed) {
  const WeightLayout& layout = stack.layout();
  const kiln_type type = layout.format.scale_type;
  const auto store = [&](uint64_t section, uint64_t index, uint32_t bits) {
    store_float_bits(packed + section, index, bits, type);
    return double{std::abs(float_from_bits(bits, type))};
  };

  const auto [source, source_output] = stack.locate(output);
  const double codes = 1 << layout.format.bits;
  double largest = 0;
  for (uint32_t group = 0; group < layout.groups; ++group) {
    const GroupParameters parameters = source.read_parameters(source_output, group);
    const uint64_t index =
        (uint64_t{output} / kTileOutputs * layout.groups + group) * kTileOutputs + output % kTileOutputs;
    const double scale = store(layout.scales_offset, index, parameters.scale);
    const double term = layout.has_terms() ? store(layout.terms_offset, index, parameters.term) : 0;
    require(std::isfinite(scale + term), "weights: the scale or offset of output {}, group {} is not finite",
            output, group);
    largest = std::max(
        largest, scale * codes + (layout.format.mapping == KILN_CODES_ZERO_POINT ? scale * term : term));
  }
  return largest;
}

double largest_finite_f32(std::span<const uint8_t> row) {
  constexpr uint32_t kInfinityBits = 0x7f800000;
  uint32_t largest = 0;
  for (size_t i = 0; i < row.size(); i += 4) {
    uint32_t bits = 0;
    std::memcpy(&bits, &row[i], sizeof bits);
    bits &= 0x7fffffff;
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

// Reads one output into `row`, and packs all of it but its values.
void take_output(const WeightStack& stack, uint32_t output, std::span<uint8_t> row, std::byte* packed) {
  const WeightLayout& layout = stack.layout();
  double largest = 0;
  if (output < layout.format.outputs) {
    const auto [source, source_output] = stack.locate(output);
    source.read_values(source_output, row);
    if (layout.format.bits < 8) check_codes(row, layout.format.bits, output);
    if (layout.format.bits == 32) largest = largest_finite_f32(row);
    if (!layout.dense()) largest = pack_parameters(stack, output, packed);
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
  const auto pack_rows = pair_packer(layout.format.bits);
  for (uint32_t output = 0; output < layout.tiles * kTileOutputs; output += 2) {
    take_output(stack, output, rows[0], packed.data());
    take_output(stack, output + 1, rows[1], packed.data());
    const size_t tile_offset = size_t{output} / kTileOutputs * layout.blocks * layout.block_size();
    pack_rows(rows, layout, output % kTileOutputs / 2, packed.data() + kWeightsHeaderSize + tile_offset);
  }
  write_weights_header(layout, packed);
}

}  // namespace kiln
