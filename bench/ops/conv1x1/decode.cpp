#include "bench/ops/conv1x1/decode.h"

#include <algorithm>

namespace kiln::bench {
namespace {

std::span<const uint8_t> byte_row(const Tensor& tensor, size_t row) {
  const size_t size = tensor.size() / tensor.shape()[0];
  return tensor.bytes().subspan(row * size, size);
}

void decode_codes(const Conv1x1Spec& spec, const Case& data, size_t n, std::span<double> weights) {
  const auto codes = byte_row(data.tensors.at("w_code"), n);
  const Tensor& scales = data.tensors.at("w_scale");
  const Tensor* offsets = data.find("w_offset");
  const double middle = spec.middle_code();
  for (size_t k = 0, group = n * spec.groups(); k < spec.k; ++group) {
    const double scale = scales.at(group);
    const double offset = offsets != nullptr ? offsets->at(group) : 0;
    for (const size_t end = std::min(k + spec.group_size(), weights.size()); k < end; ++k) {
      weights[k] = scale * (codes[k] - middle) + offset;
    }
  }
}

// A block is an f16 scale, in Q4_1 an f16 minimum, then 32 codes. Four-bit codes 0 to 15 are the low halves
// of the bytes, and 16 to 31 the high halves.
void decode_gguf(const Conv1x1Spec& spec, const Case& data, size_t n, std::span<double> weights) {
  const uint8_t* next = byte_row(data.tensors.at("w_blocks"), n).data();
  const auto take_f16 = [&next] {
    next += 2;
    return decode_f16(static_cast<uint16_t>(next[-2] | next[-1] << 8));
  };
  for (size_t first = 0; first < spec.k; first += 32) {
    const double scale = take_f16();
    if (spec.encoding == Encoding::kQ8_0) {
      for (size_t i = 0; i < 32; ++i) weights[first + i] = scale * static_cast<int8_t>(*next++);
      continue;
    }
    const double minimum = spec.encoding == Encoding::kQ4_1 ? take_f16() : -8 * scale;
    for (size_t i = 0; i < 16; ++i, ++next) {
      weights[first + i] = scale * (*next & 15) + minimum;
      weights[first + i + 16] = scale * (*next >> 4) + minimum;
    }
  }
}

void decode_matmul_nbits(const Conv1x1Spec& spec, const Case& data, size_t n, std::span<double> weights) {
  const auto code_at = [bits = spec.bits](std::span<const uint8_t> row, size_t index) {
    const size_t per_byte = 8 / bits;
    return (row[index / per_byte] >> (index % per_byte * bits)) & ((1 << bits) - 1);
  };
  const auto codes = byte_row(data.tensors.at("w_blocks"), n);
  const Tensor& scales = data.tensors.at("w_scale");
  const Tensor* zero_points = data.find("w_zero_point");
  for (size_t k = 0; k < spec.k; ++k) {
    const size_t group = k / spec.group;
    double zero = spec.middle_code();
    if (spec.zero_points == ZeroPoints::kPacked) zero = code_at(byte_row(*zero_points, n), group);
    if (spec.zero_points == ZeroPoints::kFloat) zero = zero_points->at(n * spec.groups() + group);
    weights[k] = scales.at(n * spec.groups() + group) * (code_at(codes, k) - zero);
  }
}

}  // namespace

std::vector<double> weights_of_output(const Conv1x1Spec& spec, const Case& data, size_t n) {
  std::vector<double> weights(spec.k);
  if (spec.is_dense()) {
    data.tensors.at("w").read(n * spec.k, weights);
  } else if (spec.is_gguf()) {
    decode_gguf(spec, data, n, weights);
  } else if (spec.encoding == Encoding::kMatMulNBits) {
    decode_matmul_nbits(spec, data, n, weights);
  } else {
    decode_codes(spec, data, n, weights);
  }
  return weights;
}

}  // namespace kiln::bench
