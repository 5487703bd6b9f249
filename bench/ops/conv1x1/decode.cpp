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

double f16_at(const uint8_t* bytes) { return decode_f16(static_cast<uint16_t>(bytes[0] | bytes[1] << 8)); }
int nibble(uint8_t byte, bool is_high) { return is_high ? byte / 16 : byte % 16; }

// An f16 scale, in Q4_1 and Q5_1 an f16 minimum, in Q5_0 and Q5_1 the 32 fifth bits, then the codes. Nibbles
// 0 to 15 are the low halves of the bytes, and 16 to 31 the high halves.
void decode_small_block(const Conv1x1Spec& spec, const uint8_t* block, std::span<double> weights) {
  const double scale = f16_at(block);
  const double minimum = spec.offsets ? f16_at(block + 2) : -scale * spec.middle_code();
  const uint8_t* fifth_bits = block + (spec.offsets ? 4 : 2);
  const uint8_t* codes = fifth_bits + (spec.bits == 5 ? 4 : 0);
  for (size_t i = 0; i < 32; ++i) {
    if (spec.bits == 8) {
      weights[i] = scale * static_cast<int8_t>(codes[i]);
      continue;
    }
    const int fifth = spec.bits == 5 ? fifth_bits[i / 8] >> i % 8 & 1 : 0;
    weights[i] = scale * (nibble(codes[i % 16], i >= 16) + 16 * fifth) + minimum;
  }
}

// Q4_K and Q5_K: two f16s, their 6-bit multiples in 12 bytes, in Q5_K 32 bytes of fifth bits, then nibbles.
// Two groups of 32 share each 32 bytes of those.
void decode_q4_k_or_q5_k(const Conv1x1Spec& spec, const uint8_t* block, std::span<double> weights) {
  const uint8_t* six = block + 4;
  const uint8_t* fifth_bits = block + 16;
  const uint8_t* codes = fifth_bits + (spec.bits == 5 ? 32 : 0);
  for (size_t group = 0; group < 8; ++group) {
    const int scales = group < 4 ? six[group] % 64 : six[group + 4] % 16 + six[group - 4] / 64 * 16;
    const int minimums = group < 4 ? six[group + 4] % 64 : six[group + 4] / 16 + six[group] / 64 * 16;
    const double scale = f16_at(block) * scales;
    const double minimum = f16_at(block + 2) * minimums;
    for (size_t i = 0; i < 32; ++i) {
      const int fifth = spec.bits == 5 ? fifth_bits[i] >> group & 1 : 0;
      weights[group * 32 + i] =
          scale * (nibble(codes[group / 2 * 32 + i], group % 2 == 1) + 16 * fifth) - minimum;
    }
  }
}

// 128 bytes of nibbles, 64 of the top two bits, a signed multiple for each 16 weights, then an f16. Each half
// of the block has half of the first two, as four runs of 32 weights.
void decode_q6_k(const uint8_t* block, std::span<double> weights) {
  const double scale = f16_at(block + 208);
  for (size_t i = 0; i < 256; ++i) {
    const size_t half = i / 128;
    const size_t run = i % 128 / 32;
    const int low = nibble(block[half * 64 + run % 2 * 32 + i % 32], run >= 2);
    const int high = block[128 + half * 32 + i % 32] >> 2 * run & 3;
    weights[i] = scale * static_cast<int8_t>(block[192 + i / 16]) * (low + 16 * high - 32);
  }
}

void decode_gguf(const Conv1x1Spec& spec, const Case& data, size_t n, std::span<double> weights) {
  const GgufFormat& format = gguf_format(spec.encoding);
  const uint8_t* block = byte_row(data.tensors.at("w_blocks"), n).data();
  for (size_t first = 0; first < spec.k; first += format.block_inputs, block += format.block_size) {
    if (spec.encoding == Encoding::kQ6_K) {
      decode_q6_k(block, weights.subspan(first));
    } else if (spec.has_super_groups()) {
      decode_q4_k_or_q5_k(spec, block, weights.subspan(first));
    } else {
      decode_small_block(spec, block, weights.subspan(first));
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
