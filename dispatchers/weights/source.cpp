#include "dispatchers/weights/source.h"

#include <bit>
#include <cmath>
#include <cstring>
#include <string_view>

#include "dispatchers/error.h"
#include "dispatchers/rules.h"

namespace kiln {
namespace {

constexpr uint32_t kGgufBlockInputs = 32;
// The exponent biases of f32 and f16 differ by this, in f16's exponent field.
constexpr uint32_t kExponentGap = (127 - 15) << 10;

bool is_gguf(kiln_weight_encoding encoding) {
  return encoding >= KILN_WEIGHTS_GGUF_Q4_0 && encoding <= KILN_WEIGHTS_GGUF_Q8_0;
}

// A GGUF block is an f16 scale, an f16 minimum in Q4_1, and then its codes.
uint32_t gguf_codes_offset(const WeightLayout& layout) { return layout.has_terms() ? 4 : 2; }
uint32_t gguf_block_size(const WeightLayout& layout) {
  return gguf_codes_offset(layout) + kGgufBlockInputs * layout.format.bits / 8;
}

const uint8_t* bytes_of(const kiln_array& array) { return static_cast<const uint8_t*>(array.data); }
bool is_given(const kiln_array& array) { return array.data != nullptr || array.size != 0; }

template <class Word>
Word load(const uint8_t* bytes) {
  Word word = 0;
  std::memcpy(&word, bytes, sizeof word);
  return word;
}

// MatMulNBits fills each byte from its lowest bits.
uint8_t packed_code(const uint8_t* bytes, uint64_t index, uint32_t bits) {
  return static_cast<uint8_t>(uint32_t{bytes[index * bits / 8]} >> (index * bits % 8) & ((1u << bits) - 1));
}

kiln_weight_format coded_format(const kiln_weight_source& source) {
  require(source.bits <= 8, "weights: codes must have 2, 3, 4 or 8 bits, not {}", source.bits);
  kiln_weight_format format = {.outputs = source.outputs,
                               .inputs = source.inputs,
                               .bits = source.bits,
                               .group = source.group >= source.inputs ? 0 : source.group,
                               .scale_type = source.scales.type};
  require_float_type("weights: the type of scales", source.scales.type);
  const bool is_onnx = source.encoding == KILN_WEIGHTS_MATMUL_NBITS;
  if (is_onnx) {
    require(source.bits != 3, "weights: MatMulNBits has 2, 4 or 8 bits, not 3");
    require(source.group != 0 && source.group % kChunkInputs == 0,
            "weights: MatMulNBits's block size must be a multiple of 16, not {}", source.group);
  }
  if (!is_given(source.offsets)) return format;

  format.mapping = is_onnx ? KILN_CODES_ZERO_POINT : KILN_CODES_OFFSET;
  if (is_onnx && source.offsets.type == KILN_TYPE_NONE) return format;
  require_float_type("weights: the type of offsets", source.offsets.type);
  // Kernels take f16 zero points to be whole numbers, which float ones need not be.
  if (is_onnx || source.offsets.type != source.scales.type) format.scale_type = KILN_TYPE_F32;
  return format;
}

kiln_weight_format format_of(const kiln_weight_source& source) {
  if (source.encoding == KILN_WEIGHTS_CODES || source.encoding == KILN_WEIGHTS_MATMUL_NBITS) {
    return coded_format(source);
  }
  require(source.encoding == KILN_WEIGHTS_DENSE || is_gguf(source.encoding),
          "weights: encoding {} is not a kiln_weight_encoding", uint32_t{source.encoding});
  require(source.bits == 0 && source.group == 0 && !is_given(source.scales) && !is_given(source.offsets),
          "weights: dense and GGUF weights take no bits, group, scales or offsets");
  if (source.encoding == KILN_WEIGHTS_DENSE) {
    require_float_type("weights: the type of dense values", source.values.type);
    return {.outputs = source.outputs, .inputs = source.inputs, .bits = 8 * element_size(source.values.type)};
  }
  require(source.inputs % kGgufBlockInputs == 0,
          "weights: GGUF blocks need inputs to be a multiple of 32, not {}", source.inputs);
  return {.outputs = source.outputs,
          .inputs = source.inputs,
          .bits = source.encoding == KILN_WEIGHTS_GGUF_Q8_0 ? 8u : 4u,
          .group = kGgufBlockInputs,
          .scale_type = KILN_TYPE_F16,
          .mapping = source.encoding == KILN_WEIGHTS_GGUF_Q4_1 ? KILN_CODES_MINIMUM : KILN_CODES_SYMMETRIC};
}

void check_array(std::string_view name, const kiln_array& array, uint32_t outputs, uint64_t row_size) {
  require(array.data != nullptr, "weights: {} is NULL", name);
  const uint64_t size = checked_size(name, {outputs, row_size});
  require(array.size == size, "weights: {} must be {} bytes ({} outputs of {}), not {}", name, size, outputs,
          row_size, array.size);
}

void read_gguf_codes(const uint8_t* block, const WeightLayout& layout, uint8_t* row) {
  constexpr uint64_t kLowNibbles = 0x0f0f0f0f0f0f0f0f;
  constexpr uint64_t kSignBits = 0x8080808080808080;
  for (uint32_t group = 0; group < layout.groups; ++group, block += gguf_block_size(layout)) {
    const uint8_t* codes = block + gguf_codes_offset(layout);
    for (size_t k = 0; k < kGgufBlockInputs; k += 8, row += 8) {
      // Four-bit blocks keep inputs 0 to 15 in the low nibbles; eight-bit codes are signed.
      const uint64_t octet = layout.format.bits == 4
                                 ? load<uint64_t>(codes + k % 16) >> (k / 16 * 4) & kLowNibbles
                                 : load<uint64_t>(codes + k) ^ kSignBits;
      std::memcpy(row, &octet, sizeof octet);
    }
  }
}

}  // namespace

float float_from_bits(uint32_t bits, kiln_type type) {
  if (type == KILN_TYPE_F32) return std::bit_cast<float>(bits);
  const uint32_t magnitude = bits & 0x7fff;
  float value = std::bit_cast<float>((magnitude + kExponentGap) << 13);
  if (magnitude < 0x400) value = static_cast<float>(magnitude) * 0x1p-24f;
  if (magnitude >= 0x7c00) value = magnitude == 0x7c00 ? INFINITY : NAN;
  return std::bit_cast<float>(std::bit_cast<uint32_t>(value) | (bits & 0x8000) << 16);
}

uint32_t bits_from_float(float value, kiln_type type) {
  const auto bits = std::bit_cast<uint32_t>(value);
  return type == KILN_TYPE_F32 || bits == 0 ? bits : (bits >> 13) - kExponentGap;
}

WeightSource::WeightSource(const kiln_weight_source& source) : source_(source), layout_(format_of(source)) {
  check_sizes();
}

uint64_t WeightSource::row_size() const {
  if (is_gguf(source_.encoding)) return uint64_t{layout_.groups} * gguf_block_size(layout_);
  if (source_.encoding == KILN_WEIGHTS_MATMUL_NBITS)
    return uint64_t{layout_.groups} * source_.group * source_.bits / 8;
  return uint64_t{source_.inputs} * (layout_.dense() ? layout_.format.bits / 8 : 1);
}

uint64_t WeightSource::zero_point_row_size() const {
  return divide_up(uint64_t{layout_.groups} * source_.bits, 8);
}

void WeightSource::check_sizes() const {
  check_array("values", source_.values, source_.outputs, row_size());
  if (layout_.dense()) return;
  require(source_.values.type == KILN_TYPE_NONE, "weights: codes are raw bytes, so values.type must be 0");
  if (is_gguf(source_.encoding)) return;

  const auto floats_size = [&](const kiln_array& array) {
    return uint64_t{layout_.groups} * element_size(array.type);
  };
  check_array("scales", source_.scales, source_.outputs, floats_size(source_.scales));
  if (!layout_.has_terms()) return;
  check_array("offsets", source_.offsets, source_.outputs,
              source_.offsets.type == KILN_TYPE_NONE ? zero_point_row_size() : floats_size(source_.offsets));
}

void WeightSource::read_values(uint32_t output, std::span<uint8_t> row) const {
  const uint8_t* values = bytes_of(source_.values) + output * row_size();
  if (is_gguf(source_.encoding)) {
    read_gguf_codes(values, layout_, row.data());
  } else if (source_.encoding == KILN_WEIGHTS_MATMUL_NBITS) {
    const uint32_t bits = source_.bits;
    for (uint32_t k = 0, inputs = source_.inputs; k < inputs; ++k) row[k] = packed_code(values, k, bits);
  } else {
    std::memcpy(row.data(), values, row_size());
  }
}

uint32_t WeightSource::read_parameter(const kiln_array& array, uint64_t index) const {
  if (array.type == KILN_TYPE_F32) return load<uint32_t>(bytes_of(array) + index * 4);
  const uint32_t bits = load<uint16_t>(bytes_of(array) + index * 2);
  if (layout_.format.scale_type == KILN_TYPE_F16) return bits;
  return std::bit_cast<uint32_t>(float_from_bits(bits, KILN_TYPE_F16));
}

GroupParameters WeightSource::read_parameters(uint32_t output, uint32_t group) const {
  const uint64_t index = uint64_t{output} * layout_.groups + group;
  if (is_gguf(source_.encoding)) {
    const uint8_t* block = bytes_of(source_.values) + index * gguf_block_size(layout_);
    return {load<uint16_t>(block), layout_.has_terms() ? load<uint16_t>(block + 2) : 0u};
  }
  const uint32_t scale = read_parameter(source_.scales, index);
  if (!layout_.has_terms()) return {scale};
  if (source_.offsets.type != KILN_TYPE_NONE) return {scale, read_parameter(source_.offsets, index)};

  const uint32_t zero =
      packed_code(bytes_of(source_.offsets) + output * zero_point_row_size(), group, source_.bits);
  return {scale, bits_from_float(static_cast<float>(zero), layout_.format.scale_type)};
}

}  // namespace kiln
