#include "bench/ops/conv1x1/weights.h"

#include "bench/support/error.h"

namespace kiln::bench {
namespace {

kiln_array rows_of(const Tensor& tensor, size_t first, size_t count) {
  if (tensor.size() == 0) return {};
  const size_t row_size = tensor.bytes().size() / tensor.shape()[0];
  return {&tensor.bytes()[first * row_size], count * row_size, api_type(tensor.type())};
}

kiln_weight_encoding api_encoding(const Conv1x1Spec& spec) {
  if (spec.is_gguf()) return gguf_format(spec.encoding).api_encoding;
  if (spec.encoding == Encoding::kMatMulNBits) return KILN_WEIGHTS_MATMUL_NBITS;
  return spec.is_dense() ? KILN_WEIGHTS_DENSE : KILN_WEIGHTS_CODES;
}

const char* values_name(const Conv1x1Spec& spec) {
  if (spec.encoding != Encoding::kPlain) return "w_blocks";
  return spec.is_dense() ? "w" : "w_code";
}

}  // namespace

WeightStack::WeightStack(const Conv1x1Spec& spec, const Case& data)
    : spec_(spec), values_(data.tensors.at(values_name(spec))) {
  const ElementType scale_type = element_type(spec.scale_type);
  if (const Tensor* scales = data.find("w_scale")) scales_ = scales->converted(scale_type);
  if (const Tensor* offsets = data.find(spec.offsets ? "w_offset" : "w_zero_point")) {
    offsets_ = spec.zero_points == ZeroPoints::kPacked ? *offsets : offsets->converted(scale_type);
  }
  const std::vector<kiln_weight_source> stack = sources();
  check(stack.size() == 1 ? kiln_weights_measure(stack.data(), &format_, &packed_size_)
                          : kiln_weights_measure_stack(stack.data(), stack.size(), &format_, &packed_size_));
}

std::vector<kiln_weight_source> WeightStack::sources() const {
  const bool has_scales = scales_.size() > 0;
  std::vector<kiln_weight_source> stack;
  size_t first = 0;
  for (const uint32_t outputs : spec_.stack()) {
    stack.push_back({.encoding = api_encoding(spec_),
                     .outputs = outputs,
                     .inputs = spec_.k,
                     .bits = has_scales ? spec_.bits : 0,
                     .group = has_scales ? spec_.group : 0,
                     .values = rows_of(values_, first, outputs),
                     .scales = rows_of(scales_, first, outputs),
                     .offsets = rows_of(offsets_, first, outputs)});
    first += outputs;
  }
  return stack;
}

Operand WeightStack::operand() const {
  const auto pack = [weights = *this] {
    const std::vector<kiln_weight_source> stack = weights.sources();
    Tensor packed(ElementType::kU8, {weights.packed_size_});
    uint8_t* target = packed.bytes().data();
    check(stack.size() == 1 ? kiln_weights_pack(stack.data(), target, packed.size())
                            : kiln_weights_pack_stack(stack.data(), stack.size(), target, packed.size()));
    return packed;
  };
  return {.name = "weights", .source = values_, .is_streamed = true, .encode = pack};
}

}  // namespace kiln::bench
