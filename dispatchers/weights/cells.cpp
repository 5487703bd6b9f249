#include "dispatchers/weights/cells.h"

#include <algorithm>
#include <cstring>

#include "dispatchers/weights/unaligned.h"

namespace kiln {
namespace {

constexpr size_t kBlockCells = size_t{kTileOutputs} / 2 * kBlockChunks;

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
      const auto codes = load<uint64_t>(octet);
      add_to_plane<kBits == 3 ? 2 : kBits>(codes, quarter, cell.data());
      if constexpr (kBits == 3) add_to_plane<1>(codes >> 2, quarter, &cell[2]);
    }
  }
  return cell;
}

// An output's codes in one chunk, each as half a word, which makes every two of them a duo.
std::array<uint16_t, kChunkInputs> halves_of(const std::vector<uint8_t>& row, size_t chunk) {
  const auto codes = load<std::array<uint8_t, kChunkInputs>>(&row[chunk * kChunkInputs]);
  std::array<uint16_t, kChunkInputs> halves{};
  std::ranges::copy(codes, halves.begin());
  return halves;
}

struct Duos {
  Duos(const RowPair& rows, size_t chunk) : sides{halves_of(rows[0], chunk), halves_of(rows[1], chunk)} {}
  // Duo `first` and the next.
  uint64_t operator()(size_t first) const {
    return load<uint64_t>(&sides[first / 4 % 2][first / 8 * 8 + first % 4 * 2]);
  }

  std::array<std::array<uint16_t, kChunkInputs>, 2> sides;
};

// Five- and six-bit codes stay whole where they can, which makes them cheap to decode. The last duos fill the
// bits that are left at the top of each half.
template <>
std::array<uint32_t, 5> make_cell<5>(const RowPair& rows, size_t chunk) {
  const Duos duos(rows, chunk);
  const uint64_t last = duos(14) >> 32;
  const uint64_t last_bits = last | last << 31;  // The second word's is one bit further on.
  std::array<uint32_t, 5> cell{};
  for (size_t word = 0; word < 4; word += 2) {
    store(&cell[word], duos(word) | duos(4 + word) << 5 | duos(8 + word) << 10 |
                           (last_bits << (15 - word) & 0x8000800080008000));
  }
  cell[4] =
      static_cast<uint32_t>(duos(12) | duos(12) >> 32 << 5 | duos(14) << 10 | (last << 11 & 0x80008000));
  return cell;
}

template <>
std::array<uint32_t, 6> make_cell<6>(const RowPair& rows, size_t chunk) {
  constexpr uint64_t kEachHalf = 0x0001000100010001;
  const Duos duos(rows, chunk);
  std::array<uint32_t, 6> cell{};
  for (size_t word = 0; word < 4; word += 2) {
    store(&cell[word], duos(word) | duos(4 + word) << 6 | (duos(12 + word) & kEachHalf * 0x3c) << 10);
  }
  store(&cell[4],
        duos(8) | duos(10) << 6 | (duos(12) & kEachHalf * 3) << 12 | (duos(14) & kEachHalf * 3) << 14);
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
#pragma GCC unroll 8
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
    case 5:
      return pack_pair<5>;
    case 6:
      return pack_pair<6>;
    case 8:
      return pack_pair<8>;
    case 16:
      return pack_pair<16>;
    default:
      return pack_pair<32>;
  }
}

}  // namespace

void pack_cells(const RowPair& rows, const WeightLayout& layout, uint32_t pair, std::byte* tile) {
  pair_packer(layout.format.bits)(rows, layout, pair, tile);
}

}  // namespace kiln
