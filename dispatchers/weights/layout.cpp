#include "dispatchers/weights/layout.h"

#include <array>
#include <bit>
#include <cstring>

#include "dispatchers/error.h"
#include "dispatchers/rules.h"

namespace kiln {
namespace {

static_assert(std::endian::native == std::endian::little, "packed weights are little-endian");

constexpr std::array<char, 8> kMagic = {'K', 'I', 'L', 'N', 'W', 'G', 'T', 'S'};
constexpr uint32_t kLatestVersion = 2;

// Stored, so it never changes within a version.
struct Header {
  std::array<char, 8> magic;
  uint32_t version;
  uint32_t outputs, inputs, bits, group, scale_type, mapping;
  // The index map, for readers that do not know the version's.
  uint32_t tile_outputs, chunk_inputs, block_chunks;
  uint64_t scales_offset, terms_offset, gains_offset, size;
  uint32_t super_group;
  std::array<uint32_t, 11> zeros;

  bool operator==(const Header&) const = default;
};
static_assert(sizeof(Header) == kWeightsHeaderSize);

// The oldest that has the format, so that as many releases as possible read it.
uint32_t version_of(const kiln_weight_format& format) {
  return format.bits == 5 || format.bits == 6 || format.super_group != 0 ? 2 : 1;
}

Header header_of(const WeightLayout& layout) {
  const kiln_weight_format& format = layout.format;
  return {kMagic,
          version_of(format),
          format.outputs,
          format.inputs,
          format.bits,
          format.group,
          format.scale_type,
          format.mapping,
          kTileOutputs,
          kChunkInputs,
          kBlockChunks,
          layout.scales_offset,
          layout.terms_offset,
          layout.gains_offset,
          layout.size,
          format.super_group,
          {}};
}

// The kernels' arithmetic is exact only for these.
void check_super_groups(const kiln_weight_format& format) {
  require(format.super_group == kSuperGroupInputs, "weights: super_group must be 0 or 256, not {}",
          format.super_group);
  require(format.inputs % kSuperGroupInputs == 0,
          "weights: super-groups need inputs to be a multiple of 256, not {}", format.inputs);
  const bool has_minimums =
      (format.bits == 4 || format.bits == 5) && format.group == 32 && format.mapping == KILN_CODES_MINIMUM;
  const bool is_symmetric = format.bits == 6 && format.group == 16 && format.mapping == KILN_CODES_SYMMETRIC;
  require((has_minimums || is_symmetric) && format.scale_type == KILN_TYPE_F16,
          "weights: super-groups need the bits, group, scale_type and mapping of Q4_K, Q5_K or Q6_K");
}

void check_format(const kiln_weight_format& format) {
  require_dimension("weights: outputs", format.outputs);
  require_dimension("weights: inputs", format.inputs);
  if (format.super_group != 0) check_super_groups(format);
  if (format.bits == 16 || format.bits == 32) {
    require(
        format.group == 0 && format.scale_type == KILN_TYPE_NONE && format.mapping == KILN_CODES_SYMMETRIC,
        "weights: dense weights have no group, scale_type or mapping");
    return;
  }
  require((format.bits >= 2 && format.bits <= 6) || format.bits == 8,
          "weights: codes must have 2 to 6 or 8 bits, not {}", format.bits);
  require(format.group % kChunkInputs == 0,
          "weights: group must be a multiple of 16 or cover all {} inputs, not {}", format.inputs,
          format.group);
  require_float_type("weights: the type of scales", format.scale_type);
  require(format.mapping <= KILN_CODES_ZERO_POINT, "weights: mapping {} is not a kiln_code_mapping",
          uint32_t{format.mapping});
}

}  // namespace

WeightLayout::WeightLayout(const kiln_weight_format& weights) : format(weights) {
  check_format(format);
  chunks = divide_up(format.inputs, kChunkInputs);
  blocks = divide_up(chunks, kBlockChunks);
  tiles = divide_up(format.outputs, kTileOutputs);
  if (!dense()) groups = format.group == 0 ? 1 : divide_up(format.inputs, format.group);

  // Of one output. A super-group's multiples take a byte for each chunk.
  const uint64_t scales_size =
      has_super_groups() ? chunks : uint64_t{groups} * element_size(format.scale_type);
  const uint64_t terms_size = has_super_groups()
                                  ? uint64_t{format.inputs} / kSuperGroupInputs * super_group_floats() * 2
                                  : scales_size;
  scales_offset = kWeightsHeaderSize + checked_size("weights", {tiles, blocks, block_size()});
  terms_offset = scales_offset + checked_size("weights", {tiles, kTileOutputs, scales_size});
  gains_offset =
      terms_offset + (has_terms() ? checked_size("weights", {tiles, kTileOutputs, terms_size}) : 0);
  size = gains_offset + uint64_t{tiles} * kTileOutputs * element_size(gain_type());
}

void write_weights_header(const WeightLayout& layout, std::span<std::byte> packed) {
  const Header header = header_of(layout);
  std::memcpy(packed.data(), &header, sizeof header);
}

kiln_weight_format read_weights_header(std::span<const std::byte> packed) {
  Header header{};
  require(packed.size() >= sizeof header, "packed weights: {} bytes cannot hold the header", packed.size());
  std::memcpy(&header, packed.data(), sizeof header);
  require(header.magic == kMagic, "packed weights: these bytes were not written by kiln_weights_pack");
  require_support(header.version >= 1 && header.version <= kLatestVersion,
                  "packed weights: format version {} is not one that this Kiln reads (1 to {})",
                  header.version, kLatestVersion);

  const WeightLayout layout({header.outputs, header.inputs, header.bits, header.group,
                             static_cast<kiln_type>(header.scale_type),
                             static_cast<kiln_code_mapping>(header.mapping), header.super_group});
  require(header == header_of(layout), "packed weights: the header's fields contradict each other");
  require(packed.size() == layout.size, "packed weights: the header says {} bytes, but there are {}",
          layout.size, packed.size());
  return layout.format;
}

}  // namespace kiln
