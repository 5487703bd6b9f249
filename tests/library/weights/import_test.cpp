// Each importer gives exactly the weights of the equivalent plain codes.
#include <gmock/gmock.h>

#include "bench/data/random_tensor.h"
#include "bench/ops/conv1x1/encode.h"
#include "bench/support/arithmetic.h"
#include "tests/library/support/device.h"
#include "tests/library/weights/matrix.h"

namespace kiln::test {
namespace {

using bench::Encoding;
using bench::Tensor;

constexpr uint32_t kOutputs = 19;
constexpr uint32_t kGgufInputs = 96;
// Five groups, the last of them short, so that both codes and zero points are padded.
constexpr uint32_t kOnnxInputs = 70;
constexpr uint32_t kOnnxGroup = 16;

Bytes pack_gguf(kiln_weight_encoding encoding, const Tensor& blocks) {
  return packed_bytes(
      {.encoding = encoding, .outputs = kOutputs, .inputs = kGgufInputs, .values = array_of(blocks)});
}

Bytes pack_onnx(const Matrix& plain, const Tensor& zero_points = {}) {
  const uint32_t bits = plain.format.bits;
  const Tensor blocks = bench::pack_low_bits_first(
      plain.values, bits, {kOutputs, plain.scales.shape()[1], kOnnxGroup * bits / 8});
  kiln_weight_source source = plain.source();
  source.encoding = KILN_WEIGHTS_MATMUL_NBITS;
  source.values = array_of(blocks);
  source.offsets = array_of(zero_points);
  return packed_bytes(source);
}

TEST(Import, SymmetricFormatsPackToTheSameBytesAsPlainCodes) {
  for (const Encoding encoding : {Encoding::kQ4_0, Encoding::kQ5_0, Encoding::kQ8_0}) {
    const bench::GgufFormat& gguf = bench::gguf_format(encoding);
    const Matrix plain(kOutputs, kGgufInputs, gguf.bits);
    EXPECT_EQ(pack_gguf(gguf.api_encoding, encode_gguf(encoding, plain.values, plain.scales, nullptr)),
              packed_bytes(plain.source()))
        << gguf.bits;
  }
  for (const uint32_t bits : {2U, 4U, 8U}) {
    const Matrix plain(kOutputs, kOnnxInputs, bits, kOnnxGroup);
    EXPECT_EQ(pack_onnx(plain), packed_bytes(plain.source())) << bits;
  }
}

using ImportOnDevice = OnDevice;

TEST_F(ImportOnDevice, Q4_1MinimumsActAsOffsets) {
  Matrix plain(kOutputs, kGgufInputs, 4);
  plain.add_offsets();
  Tensor minimums(plain.scales.type(), plain.scales.shape());
  for (size_t i = 0; i < minimums.size(); ++i) minimums.set(i, plain.offsets.at(i) - 8 * plain.scales.at(i));
  const Tensor blocks = encode_gguf(Encoding::kQ4_1, plain.values, plain.scales, &minimums);
  EXPECT_EQ(weights_on_device(context(), pack_gguf(KILN_WEIGHTS_GGUF_Q4_1, blocks)), plain.weights());
}

TEST_F(ImportOnDevice, MatMulNBitsZeroPointsActAsOffsets) {
  for (const uint32_t bits : {2U, 4U, 8U}) {
    SCOPED_TRACE(bits);
    Matrix plain(kOutputs, kOnnxInputs, bits, kOnnxGroup);
    plain.add_offsets();
    const Tensor zeros = bench::random_tensor(bench::ElementType::kU8, plain.scales.shape(), 0, 1 << bits,
                                              bench::Random(test_seed()));
    for (size_t i = 0; i < zeros.size(); ++i)
      plain.offsets.set(i, plain.scales.at(i) * ((1 << (bits - 1)) - zeros.at(i)));

    const Tensor packed_zeros =
        bench::pack_low_bits_first(zeros, bits, {kOutputs, bench::ceil_div(zeros.shape()[1] * bits, 8)});
    EXPECT_EQ(weights_on_device(context(), pack_onnx(plain, packed_zeros)), plain.weights());
    EXPECT_EQ(weights_on_device(context(), pack_onnx(plain, zeros.converted(bench::ElementType::kF16))),
              plain.weights());
  }
}

}  // namespace
}  // namespace kiln::test
