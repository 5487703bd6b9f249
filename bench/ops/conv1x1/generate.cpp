#include "bench/ops/conv1x1/generate.h"

#include <algorithm>
#include <cmath>

#include "bench/check/reference.h"
#include "bench/data/random_tensor.h"
#include "bench/ops/conv1x1/encode.h"

namespace kiln::bench {
namespace {

constexpr double kLargeWeight = 1e5;

// About the largest weight. By default outputs have a variance near 1, where activations bend.
double weight_amplitude(const Conv1x1Spec& spec) {
  if (spec.values == Conv1x1Values::kLargeSums) return 1;
  if (spec.values == Conv1x1Values::kLargeScales) return kLargeWeight;
  return kUnitVariance / std::sqrt(spec.k);
}

Tensors encode_matmul_nbits(const Conv1x1Spec& spec, const Tensor& codes, const Tensor& scales,
                            Random random) {
  const Shape blocks = {spec.n, spec.groups(), size_t{spec.group} * spec.bits / 8};
  Tensors tensors = {{"w_blocks", pack_low_bits_first(codes, spec.bits, blocks)}, {"w_scale", scales}};
  const double levels = 2.0 * spec.middle_code();
  if (spec.zero_points == ZeroPoints::kFloat) {
    tensors["w_zero_point"] = random_tensor(scales.type(), scales.shape(), 0, levels - 1, random);
  } else if (spec.zero_points == ZeroPoints::kPacked) {
    tensors["w_zero_point"] =
        pack_low_bits_first(random_tensor(ElementType::kU8, scales.shape(), 0, levels, random), spec.bits,
                            {spec.n, ceil_div(spec.groups() * spec.bits, 8)});
  }
  return tensors;
}

// Any bytes are codes and multiples, so only the floats need choosing.
Tensor generate_super_groups(const Conv1x1Spec& spec, Random random) {
  const GgufFormat& format = gguf_format(spec.encoding);
  const Shape shape = {spec.n, spec.k / format.block_inputs};
  Tensor blocks =
      random_tensor(ElementType::kU8, {spec.n, shape[1] * format.block_size}, 0, 256, random.fork("bytes"));
  const auto place = [&](size_t offset, double low, double high) {
    const Tensor floats = random_tensor(ElementType::kF16, shape, low, high, random.fork(offset));
    for (size_t i = 0; i < floats.size(); ++i)
      std::copy_n(&floats.bytes()[i * 2], 2, &blocks.bytes()[i * format.block_size + offset]);
  };
  const double amplitude = weight_amplitude(spec);
  const bool is_positive = spec.values == Conv1x1Values::kLargeSums;
  if (format.has_minimums) {
    // As in real weights, the minimum tends to cancel the middle code.
    const double step = amplitude / (63 * spec.middle_code());
    place(0, step / 2, step * 1.5);
    place(2, 0, is_positive ? 0 : 2 * amplitude / 63);
    return blocks;
  }
  const double step = 2 * amplitude / (128 * spec.middle_code());
  place(format.block_size - 2, is_positive ? step / 2 : -step, step);
  for (size_t first = 0; is_positive && first < blocks.size(); first += format.block_size) {
    // Sets each code's top bit, and clears each multiple's sign.
    for (uint8_t& tops : blocks.bytes().subspan(first + 128, 64)) tops |= 0xaa;
    for (uint8_t& multiple : blocks.bytes().subspan(first + 192, 16)) multiple &= 0x7f;
  }
  return blocks;
}

// What the input at `row` and `column` is multiplied by.
double input_factor(const Conv1x1Spec& spec, size_t row, size_t column) {
  switch (spec.values) {
    case Conv1x1Values::kLargeSums:
      return std::min(6e5 / spec.k, 3e4) * (column < spec.k / 2 ? 1 : -1);
    case Conv1x1Values::kLargeScales:
      return 1e-2 / std::sqrt(spec.k);
    case Conv1x1Values::kOutliers:
      return column % 61 == 7 ? 1e3 : 1;
    case Conv1x1Values::kOneHot:
      return column == row * 37 % spec.k ? 1 : 0;
    case Conv1x1Values::kHugeInputs:
      return 1e9;
    case Conv1x1Values::kTinyInputs:
      return 1e-12;
    case Conv1x1Values::kMixedRows:
      return std::pow(1e5, static_cast<double>(row * 4 % 9) - 4);
    case Conv1x1Values::kLargeMean:
    case Conv1x1Values::kRandom:
      break;
  }
  return 1;
}

Tensor generate_x(const Conv1x1Spec& spec, Random random) {
  const Shape shape = {spec.m, spec.k};
  Tensor x = spec.values == Conv1x1Values::kLargeSums
                 ? random_tensor(element_type(spec.x_type), shape, 0.9, 1.1, random)
                 : random_floats(spec.x_type, shape, kUnitVariance, random);
  if (spec.values == Conv1x1Values::kRandom) return x;
  const double mean = spec.values == Conv1x1Values::kLargeMean ? 1e3 : 0;
  for (size_t i = 0; i < x.size(); ++i) x.set(i, mean + x.at(i) * input_factor(spec, i / spec.k, i % spec.k));
  return x;
}

}  // namespace

Tensors generate_weights(const Conv1x1Spec& requested, uint64_t seed) {
  const Conv1x1Spec spec = validated(requested);
  const Random random(seed);
  const Shape shape = {spec.n, spec.k};
  const double amplitude = weight_amplitude(spec);
  const bool is_positive = spec.values == Conv1x1Values::kLargeSums;
  if (spec.is_dense()) {
    const ElementType type = spec.bits == 16 ? ElementType::kF16 : ElementType::kF32;
    return {{"w", random_tensor(type, shape, is_positive ? 0 : -amplitude, amplitude, random.fork("w"))}};
  }
  if (spec.has_super_groups()) return {{"w_blocks", generate_super_groups(spec, random)}};

  const double middle = spec.middle_code();
  const Tensor codes =
      random_tensor(ElementType::kU8, shape, is_positive ? middle : 0, 2 * middle, random.fork("codes"));
  const auto group_values = [&](const char* name, double low, double high) {
    return random_tensor(element_type(spec.scale_type), {spec.n, spec.groups()}, low, high,
                         random.fork(name));
  };
  // Quantisers give scales of both signs.
  const double step = 1.25 * amplitude / middle;
  const Tensor scales = group_values("scales", is_positive ? step / 2 : -step, step);
  const double shift = std::min(amplitude, 6e4);

  if (spec.encoding == Encoding::kMatMulNBits) {
    return encode_matmul_nbits(spec, codes, scales, random.fork("zero points"));
  }
  if (spec.is_gguf() && spec.offsets) {
    const Tensor minimums = group_values("minimums", -shift, shift);
    return {{"w_blocks", encode_gguf(spec.encoding, codes, scales, &minimums)}};
  }
  if (spec.is_gguf()) return {{"w_blocks", encode_gguf(spec.encoding, codes, scales, nullptr)}};
  Tensors tensors = {{"w_code", codes}, {"w_scale", scales}};
  if (spec.offsets) tensors["w_offset"] = group_values("offsets", -shift / 2, shift / 2);
  return tensors;
}

void set_weight_attributes(Case& made, const Conv1x1Spec& spec) {
  made.attributes["bits"] = std::to_string(spec.bits);
  made.attributes["group"] = std::to_string(spec.group);
  if (!made.tensors.contains("w_scale")) {
    made.attributes.erase("bits");
    made.attributes.erase("group");
  }
}

Case generate_around(Tensors weights, const Conv1x1Spec& requested, uint64_t seed) {
  Conv1x1Spec spec = validated(requested);
  Conv1x1Spec defaults;
  const size_t narrowest = std::ranges::min(spec.stack());
  Case made{.op = "conv1x1",
            .attributes = attributes_of(fields_of(spec), fields_of(defaults)),
            .tensors = std::move(weights),
            .checks_l2 = spec.values == Conv1x1Values::kRandom && spec.m * narrowest >= kFewestElementsForL2};
  set_weight_attributes(made, spec);

  const Random random(seed);
  made.tensors["x"] = generate_x(spec, random.fork("x"));
  const auto add = [&](const char* name, kiln_type type, const Shape& shape, double amplitude) {
    if (type != KILN_TYPE_NONE) made.tensors[name] = random_floats(type, shape, amplitude, random.fork(name));
  };
  // The wider bias reaches the upper bend of ReLU6.
  add("bias", spec.bias_type, {spec.n}, spec.activation == KILN_ACTIVATION_RELU6 ? 7 : 1);
  add("residual", spec.residual_type, {spec.m, spec.y_outputs()}, 1);
  add("gamma", spec.gamma_type, {spec.k}, kUnitVariance);
  add("beta", spec.beta_type, {spec.k}, 0.5);
  return made;
}

Case generate(const Conv1x1Spec& spec, uint64_t seed) {
  return generate_around(generate_weights(spec, seed), spec, seed);
}

}  // namespace kiln::bench
