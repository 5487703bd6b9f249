#include "bench/ops/conv1x1/signature.h"

#include <algorithm>
#include <cmath>

#include "bench/ops/conv1x1/encode.h"
#include "bench/ops/tensor_rules.h"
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
  if (tensor == nullptr) return;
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

void read_weights(const Case& data, TensorRules& rules, Conv1x1Spec& spec) {
  const bool is_dense = spec.encoding == Encoding::kPlain && data.find("w_code") == nullptr;
  const bool has_scales = !is_dense && !spec.is_gguf();
  if (is_dense) spec.bits = rules.required("w", {"N", "K"}).type() == ElementType::kF16 ? 16 : 32;
  for (const char* name : {"bits", "group"}) {
    require(data.attributes.contains(name) == has_scales,
            "attribute '{}' must be given with 'w_code' or matmul_nbits weights, and only with those", name);
  }
  require(is_dense || !spec.is_dense(), "bits must be 2, 3, 4 or 8, not {}", spec.bits);

  // The weights' shapes follow from bits and group, so those are checked first.
  const Conv1x1Spec format =
      validated({.k = spec.k, .encoding = spec.encoding, .bits = spec.bits, .group = spec.group});
  if (has_scales) read_scaled_weights(data, rules, spec);
  if (spec.is_gguf()) {
    rules.define("K / 32 * block bytes", format.groups() * gguf_block_size(spec.encoding));
    rules.required("w_blocks", {"N", "K / 32 * block bytes"}, {ElementType::kU8});
  }
}

}  // namespace

Conv1x1Spec read_conv1x1_spec(const Case& data) {
  Conv1x1Spec spec;
  assign_attributes(fields_of(spec), data.attributes);
  TensorRules rules(data);
  spec.x_type = api_type(&rules.required("x", {"M", "K"}));
  spec.m = rules.size("M");
  spec.k = rules.size("K");
  read_weights(data, rules, spec);
  spec.n = rules.size("N");
  spec.bias_type = api_type(rules.optional("bias", {"N"}));
  spec.residual_type = api_type(rules.optional("residual", {"M", "N"}));
  rules.optional(kExpectedOutput, {"M", "N"});
  rules.refuse_others();
  for (const char* name : {"w_scale", "w_offset", "w_zero_point"}) require_finite(data, name);
  return validated(spec);
}

}  // namespace kiln::bench
