#include "bench/ops/conv1x1/encode.h"

#include <algorithm>
#include <cmath>

#include "bench/support/error.h"
#include "bench/support/parallel.h"

namespace kiln::bench {

Tensor encode_gguf(Encoding encoding, const Tensor& codes, const Tensor& scales, const Tensor* minimums) {
  const size_t rows = scales.shape()[0];
  const size_t row_blocks = scales.shape()[1];
  const size_t block_size = gguf_format(encoding).block_size;
  const uint32_t bits = gguf_format(encoding).bits;
  Tensor blocks(ElementType::kU8, {rows, row_blocks * block_size});
  parallel_for(rows, [&](size_t row) {
    for (size_t block = row * row_blocks; block < (row + 1) * row_blocks; ++block) {
      const uint8_t* code = &codes.bytes()[block * 32];
      uint8_t* next = std::copy_n(&scales.bytes()[block * 2], 2, &blocks.bytes()[block * block_size]);
      if (minimums != nullptr) next = std::copy_n(&minimums->bytes()[block * 2], 2, next);
      if (bits == 5) {
        for (size_t i = 0; i < 32; ++i) next[i / 8] |= static_cast<uint8_t>(code[i] >> 4 << i % 8);
        next += 4;
      }
      if (bits == 8) {
        for (size_t i = 0; i < 32; ++i) next[i] = static_cast<uint8_t>(code[i] - 128);
      } else {
        for (size_t i = 0; i < 16; ++i) next[i] = static_cast<uint8_t>((code[i] & 15) | code[i + 16] << 4);
      }
    }
  });
  return blocks;
}

Tensor pack_low_bits_first(const Tensor& codes, uint32_t bits, const Shape& shape) {
  Tensor packed(ElementType::kU8, shape);
  const size_t columns = codes.shape()[1];
  parallel_for(shape[0], [&](size_t row) {
    uint8_t* target = &packed.bytes()[row * (packed.size() / shape[0])];
    for (size_t i = 0; i < columns; ++i) {
      target[i * bits / 8] |= static_cast<uint8_t>(codes.bytes()[row * columns + i] << (i * bits % 8));
    }
  });
  return packed;
}

Tensors quantise(const Tensor& weights, const Conv1x1Spec& spec) {
  if (spec.is_dense())
    return {{"w", weights.converted(spec.bits == 16 ? ElementType::kF16 : ElementType::kF32)}};

  Tensor codes(ElementType::kU8, {spec.n, spec.k});
  Tensor scales(element_type(spec.scale_type), {spec.n, spec.groups()});
  const double middle = spec.middle_code();
  parallel_for(spec.n, [&](size_t row) {
    std::vector<double> values;
    for (size_t group = 0; group < spec.groups(); ++group) {
      const size_t column = group * spec.group_size();
      values.resize(std::min(spec.group_size(), spec.k - column));
      weights.read(row * spec.k + column, values);
      require(std::ranges::all_of(values, [](double value) { return std::isfinite(value); }),
              "row {} holds a weight that is not finite", row);

      // The largest weight takes code 0, since the negative side has one more level than the positive.
      const double extreme = std::ranges::max(values, {}, [](double value) { return std::abs(value); });
      scales.set(row * spec.groups() + group, -extreme / middle);
      const double scale = scales.at(row * spec.groups() + group);
      const double inverse = scale == 0 ? 0 : 1 / scale;
      uint8_t* code = &codes.bytes()[row * spec.k + column];
      for (const double value : values) {
        *code++ = static_cast<uint8_t>(std::clamp(value * inverse + middle + 0.5, 0.0, 2 * middle - 1));
      }
    }
  });
  return {{"w_code", codes}, {"w_scale", scales}};
}

}  // namespace kiln::bench
