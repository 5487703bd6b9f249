#include "tests/library/weights/blocks.h"

#include "bench/ops/conv1x1/decode.h"

namespace kiln::test {

Blocks::Blocks(bench::Encoding encoding, uint32_t n, uint32_t k)
    : format(bench::gguf_format(encoding)),
      outputs(n),
      inputs(k),
      bytes(bench::ElementType::kU8, {n, size_t{k} / format.block_inputs * format.block_size}) {
  bench::Random random(format.block_size);
  for (uint8_t& byte : bytes.bytes()) byte = static_cast<uint8_t>(random.next());
  draw_f16s(6, 9, random);
}

void Blocks::set_f16(size_t index, size_t number, uint16_t bits) {
  const size_t first = format.encoding == bench::Encoding::kQ6_K ? 208 : 0;
  const size_t offset = index * format.block_size + first + number * 2;
  bytes.bytes()[offset] = static_cast<uint8_t>(bits);
  bytes.bytes()[offset + 1] = static_cast<uint8_t>(bits >> 8);
}

void Blocks::draw_f16s(uint32_t lowest, uint32_t highest, bench::Random random) {
  for (size_t index = 0; index < bytes.size() / format.block_size; ++index) {
    for (size_t number = 0; number < (format.has_minimums ? 2U : 1U); ++number) {
      const uint32_t exponent = random.between(lowest, highest);
      set_f16(index, number, static_cast<uint16_t>((random.next() & 0x83ff) | exponent << 10));
    }
  }
}

kiln_weight_source Blocks::source() const {
  return {.encoding = format.api_encoding, .outputs = outputs, .inputs = inputs, .values = array_of(bytes)};
}

std::vector<float> Blocks::weights() const {
  const bench::Conv1x1Spec spec = bench::validated({.n = outputs, .k = inputs, .encoding = format.encoding});
  const bench::Case data = {.tensors = {{"w_blocks", bytes}}};
  std::vector<float> all;
  for (size_t n = 0; n < outputs; ++n) {
    for (const double weight : weights_of_output(spec, data, n)) all.push_back(static_cast<float>(weight));
  }
  return all;
}

}  // namespace kiln::test
