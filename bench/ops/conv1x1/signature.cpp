#include "bench/ops/conv1x1/signature.h"

#include <algorithm>
#include <cmath>

#include "bench/ops/problem.h"
#include "bench/support/error.h"

namespace kiln::bench {
namespace {

void require_codes_fit(const Tensor& codes, uint32_t bits) {
  const std::span<const uint8_t> bytes = codes.bytes();
  uint8_t used_bits = 0;
  for (const uint8_t code : bytes) used_bits |= code;
  if (used_bits >> bits == 0) return;
  refuse("tensor 'w_code' holds {}, but {}-bit codes must be below {}", std::ranges::max(bytes), bits,
         1 << bits);
}

void require_finite(const Case& data, const std::string& name) {
  const Tensor* tensor = data.find(name);
  // A tensor of another rank belongs to no format, and is refused as unknown.
  if (tensor == nullptr || tensor->shape().size() != 2) return;
  std::vector<double> row(tensor->shape()[1]);
  for (size_t n = 0; n < tensor->shape()[0]; ++n) {
    tensor->read(n * row.size(), row);
    require(std::ranges::all_of(row, [](double value) { return std::isfinite(value); }),
            "tensor '{}' must be finite, but row {} is not", name, n);
  }
}

// The tensors of plain codes or of MatMulNBits.
void read_scaled_weights(const Case& data, TensorRules& rules, Conv1x1Spec& spec) {
  const std::string groups = "ceil(K / group)";
  rules.define(groups, spec.groups());
  const Tensor* offsets = nullptr;
  if (spec.encoding == Encoding::kPlain) {
    require_codes_fit(rules.required("w_code", {"N", "K"}, {ElementType::kU8}), spec.bits);
    offsets = rules.optional("w_offset", {"N", groups});
    spec.offsets = offsets != nullptr;
  } else {
    rules.define("group * bits / 8", size_t{spec.group} * spec.bits / 8);
    rules.required("w_blocks", {"N", groups, "group * bits / 8"}, {ElementType::kU8});
    const Tensor* zero_points = data.find("w_zero_point");
    if (zero_points != nullptr && zero_points->type() == ElementType::kU8) {
      rules.define("ceil(groups * bits / 8)", ceil_div(spec.groups() * spec.bits, 8));
      rules.required("w_zero_point", {"N", "ceil(groups * bits / 8)"}, {ElementType::kU8});
      spec.zero_points = ZeroPoints::kPacked;
    } else {
      offsets = rules.optional("w_zero_point", {"N", groups});
      if (offsets != nullptr) spec.zero_points = ZeroPoints::kFloat;
    }
  }
  spec.scale_type = api_type(&rules.required("w_scale", {"N", groups}));
  // Scales and offsets share a type on the device, and f32 holds both exactly.
  if (api_type(offsets) == KILN_TYPE_F32) spec.scale_type = KILN_TYPE_F32;
}

}  // namespace

void read_weights(const Case& data, TensorRules& rules, Conv1x1Spec& spec) {
  const bool is_dense = spec.encoding == Encoding::kPlain && data.find("w_code") == nullptr;
  const bool has_scales = !is_dense && !spec.is_gguf();
  if (is_dense) spec.bits = rules.required("w", {"N", "K"}).type() == ElementType::kF16 ? 16 : 32;
  for (const char* name : {"bits", "group"}) {
    require(data.attributes.contains(name) == has_scales,
            "attribute '{}' must be given with 'w_code' or matmul_nbits weights, and only with those", name);
  }
  require(is_dense || !spec.is_dense(), "bits must be 2 to 6, or 8, not {}", spec.bits);

  // The weights' shapes follow from bits and group, so those are checked first.
  validated({.k = spec.k, .encoding = spec.encoding, .bits = spec.bits, .group = spec.group});
  if (has_scales) read_scaled_weights(data, rules, spec);
  if (spec.is_gguf()) {
    const GgufFormat& gguf = gguf_format(spec.encoding);
    const std::string row_size = fmt::format("K / {} * block bytes", gguf.block_inputs);
    rules.define(row_size, size_t{spec.k} / gguf.block_inputs * gguf.block_size);
    rules.required("w_blocks", {"N", row_size}, {ElementType::kU8});
  }
  spec.n = rules.size("N");
  for (const char* name : {"w_scale", "w_offset", "w_zero_point"}) require_finite(data, name);
}

Conv1x1Spec read_conv1x1_spec(const Case& data) {
  Conv1x1Spec spec;
  assign_attributes(fields_of(spec), data.attributes);
  TensorRules rules(data);
  spec.x_type = api_type(&rules.required("x", {"M", "K"}));
  spec.m = rules.size("M");
  spec.k = rules.size("K");
  read_weights(data, rules, spec);
  spec.bias_type = api_type(rules.optional("bias", {"N"}));
  spec.gamma_type = api_type(rules.optional("gamma", {"K"}));
  spec.beta_type = api_type(rules.optional("beta", {"K"}));

  // The outputs' widths follow from the attributes, so those are checked first.
  const Conv1x1Spec stack = validated(
      {.n = spec.n, .gated = spec.gated, .y2_outputs = spec.y2_outputs, .y3_outputs = spec.y3_outputs});
  const std::string width = spec.y_outputs() == spec.n ? "N" : "the width of y";
  rules.define(width, stack.y_outputs());
  spec.residual_type = api_type(rules.optional("residual", {"M", width}));
  rules.expected(kOutput, {"M", width});
  for (const auto& [name, outputs] :
       {std::pair<std::string, size_t>("y2", spec.y2_outputs), {"y3", spec.y3_outputs}}) {
    rules.define(name + "_outputs", outputs);
    if (outputs > 0) rules.expected(name, {"M", name + "_outputs"});
  }
  rules.refuse_others();
  return validated(spec);
}

}  // namespace kiln::bench
