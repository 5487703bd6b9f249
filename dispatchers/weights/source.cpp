#include "dispatchers/weights/source.h"

#include <bit>
#include <cstring>
#include <string_view>

#include "dispatchers/error.h"
#include "dispatchers/rules.h"
#include "dispatchers/weights/float_bits.h"
#include "dispatchers/weights/unaligned.h"

namespace kiln {
namespace {

const uint8_t* bytes_of(const kiln_array& array) { return static_cast<const uint8_t*>(array.data); }
bool is_given(const kiln_array& array) { return array.data != nullptr || array.size != 0; }

// MatMulNBits fills each byte from its lowest bits.
uint8_t packed_code(const uint8_t* bytes, uint64_t index, uint32_t bits) {
  return static_cast<uint8_t>(uint32_t{bytes[index * bits / 8]} >> (index * bits % 8) & ((1u << bits) - 1));
}

kiln_weight_format coded_format(const kiln_weight_source& source) {
  require(source.bits <= 8, "weights: codes must have 2 to 6 or 8 bits, not {}", source.bits);
  kiln_weight_format format = {.outputs = source.outputs,
                               .inputs = source.inputs,
                               .bits = source.bits,
                               .group = source.group >= source.inputs ? 0 : source.group,
                               .scale_type = source.scales.type};
  require_float_type("weights: the type of scales", source.scales.type);
  const bool is_onnx = source.encoding == KILN_WEIGHTS_MATMUL_NBITS;
  if (is_onnx) {
    require(std::has_single_bit(source.bits), "weights: MatMulNBits has 2, 4 or 8 bits, not {}", source.bits);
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

kiln_weight_format format_of(const kiln_weight_source& source, const GgufType* gguf) {
  if (source.encoding == KILN_WEIGHTS_CODES || source.encoding == KILN_WEIGHTS_MATMUL_NBITS) {
    return coded_format(source);
  }
  require(source.encoding == KILN_WEIGHTS_DENSE || gguf != nullptr,
          "weights: encoding {} is not a kiln_weight_encoding", uint32_t{source.encoding});
  require(source.bits == 0 && source.group == 0 && !is_given(source.scales) && !is_given(source.offsets),
          "weights: dense and GGUF weights take no bits, group, scales or offsets");
  if (gguf == nullptr) {
    require_float_type("weights: the type of dense values", source.values.type);
    return {.outputs = source.outputs, .inputs = source.inputs, .bits = 8 * element_size(source.values.type)};
  }
  require(source.inputs % gguf->block_inputs() == 0,
          "weights: these GGUF blocks need inputs to be a multiple of {}, not {}", gguf->block_inputs(),
          source.inputs);
  return {.outputs = source.outputs,
          .inputs = source.inputs,
          .bits = gguf->bits,
          .group = gguf->group,
          .scale_type = KILN_TYPE_F16,
          .mapping = gguf->mapping,
          .super_group = gguf->super_group()};
}

void check_array(std::string_view name, const kiln_array& array, uint32_t outputs, uint64_t row_size) {
  require(array.data != nullptr, "weights: {} is NULL", name);
  const uint64_t size = checked_size(name, {outputs, row_size});
  require(array.size == size, "weights: {} must be {} bytes ({} outputs of {}), not {}", name, size, outputs,
          row_size, array.size);
}

}  // namespace

WeightSource::WeightSource(const kiln_weight_source& source)
    : source_(source), gguf_(find_gguf_type(source.encoding)), layout_(format_of(source, gguf_)) {
  check_sizes();
}

uint64_t WeightSource::row_size() const {
  if (gguf_ != nullptr) return uint64_t{source_.inputs} / gguf_->block_inputs() * gguf_->block_size;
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
  if (gguf_ != nullptr) return;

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
  if (gguf_ != nullptr) {
    gguf_->read_codes(values, source_.inputs / gguf_->block_inputs(), row.data());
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

GroupParameters WeightSource::read_arrays(uint32_t output, uint32_t group) const {
  const uint64_t index = uint64_t{output} * layout_.groups + group;
  const uint32_t scale = read_parameter(source_.scales, index);
  if (!layout_.has_terms()) return {scale};
  if (source_.offsets.type != KILN_TYPE_NONE) return {scale, read_parameter(source_.offsets, index)};

  const uint32_t zero =
      packed_code(bytes_of(source_.offsets) + output * zero_point_row_size(), group, source_.bits);
  return {scale, bits_from_float(static_cast<float>(zero), layout_.format.scale_type)};
}

void WeightSource::read_parameters(uint32_t output, std::span<GroupParameters> groups) const {
  if (gguf_ == nullptr) {
    for (uint32_t group = 0; group < groups.size(); ++group) groups[group] = read_arrays(output, group);
    return;
  }
  const uint8_t* block = bytes_of(source_.values) + output * row_size();
  const size_t block_size = gguf_->block_size;
  const bool has_terms = layout_.has_terms();
  for (GroupParameters& group : groups) {
    group = {load<uint16_t>(block), has_terms ? load<uint16_t>(block + 2) : 0u};
    block += block_size;
  }
}

SuperGroup WeightSource::read_super_group(uint32_t output, uint32_t index) const {
  const uint64_t block = uint64_t{output} * (source_.inputs / kSuperGroupInputs) + index;
  return gguf_->read_super_group(bytes_of(source_.values) + block * gguf_->block_size);
}

}  // namespace kiln
