#include "bench/ops/conv1x1/problem.h"

#include "bench/ops/conv1x1/golden.h"
#include "bench/ops/conv1x1/signature.h"
#include "bench/support/error.h"

namespace kiln::bench {
namespace {

kiln_array array_of(const Tensor& tensor) {
  if (tensor.size() == 0) return {};
  return {tensor.bytes().data(), tensor.bytes().size(), api_type(tensor.type())};
}

kiln_weight_encoding api_encoding(const Conv1x1Spec& spec) {
  constexpr kiln_weight_encoding kEncodings[] = {KILN_WEIGHTS_CODES, KILN_WEIGHTS_GGUF_Q4_0,
                                                 KILN_WEIGHTS_GGUF_Q4_1, KILN_WEIGHTS_GGUF_Q8_0,
                                                 KILN_WEIGHTS_MATMUL_NBITS};
  return spec.is_dense() ? KILN_WEIGHTS_DENSE : kEncodings[static_cast<size_t>(spec.encoding)];
}

Operand activation_operand(const std::string& name, const Tensor& rows, const ActivationLayout& layout) {
  return {.name = name, .source = rows, .encode = [=] { return layout.to_stored(rows); }};
}

}  // namespace

Conv1x1Problem::Conv1x1Problem(Case checked)
    : Problem(std::move(checked)), spec_(read_conv1x1_spec(data())), desc_(describe(spec_)) {
  const ElementType scale_type = element_type(spec_.scale_type);
  if (const Tensor* scales = data().find("w_scale")) scales_ = scales->converted(scale_type);
  if (const Tensor* offsets = data().find(spec_.offsets ? "w_offset" : "w_zero_point")) {
    offsets_ = spec_.zero_points == ZeroPoints::kPacked ? *offsets : offsets->converted(scale_type);
  }
  const kiln_weight_source source = weight_source();
  check(kiln_weights_measure(&source, &desc_.weights, &packed_size_));
}

const Tensor& Conv1x1Problem::weight_values() const {
  if (spec_.encoding != Encoding::kPlain) return data().tensors.at("w_blocks");
  return data().tensors.at(spec_.is_dense() ? "w" : "w_code");
}

kiln_weight_source Conv1x1Problem::weight_source() const {
  const bool has_scales = scales_.size() > 0;
  return {.encoding = api_encoding(spec_),
          .outputs = spec_.n,
          .inputs = spec_.k,
          .bits = has_scales ? spec_.bits : 0,
          .group = has_scales ? spec_.group : 0,
          .values = array_of(weight_values()),
          .scales = array_of(scales_),
          .offsets = array_of(offsets_)};
}

kiln_status Conv1x1Problem::plan(kiln_context* context, const kiln_plan_options* options,
                                 kiln_plan** plan) const {
  return kiln_conv1x1_plan(context, &desc_, options, plan);
}

kiln_status Conv1x1Problem::record(kiln_program* program, const kiln_plan* plan, const Views& views) const {
  const kiln_conv1x1_views bound = {.x = view_of(views, "x"),
                                    .weights = view_of(views, "weights"),
                                    .bias = view_of(views, "bias"),
                                    .residual = view_of(views, spec_.in_place ? kOutput : "residual"),
                                    .y = view_of(views, kOutput),
                                    .scratch = view_of(views, kScratch)};
  return kiln_conv1x1_record(program, plan, &bound);
}

std::vector<Operand> Conv1x1Problem::operands() const {
  const auto pack = [this] {
    const kiln_weight_source source = weight_source();
    Tensor packed(ElementType::kU8, {packed_size_});
    check(kiln_weights_pack(&source, packed.bytes().data(), packed_size_));
    return packed;
  };
  std::vector<Operand> operands = {
      {.name = "weights", .source = weight_values(), .is_streamed = true, .encode = pack},
      activation_operand("x", data().tensors.at("x"), {spec_.x_layout, spec_.m, spec_.k, spec_.pixels})};
  if (const Tensor* bias = data().find("bias")) operands.push_back({"bias", *bias});
  if (const Tensor* residual = data().find("residual")) {
    operands.push_back(activation_operand(spec_.in_place ? kOutput : "residual", *residual, y_layout()));
  }
  return operands;
}

Tensor Conv1x1Problem::blank_output() const {
  return {element_type(spec_.output_type()), y_layout().stored_shape()};
}

std::vector<ExpectedElement> Conv1x1Problem::golden(const Sampling& sampling) const {
  return bench::golden(spec_, data(), sampling);
}

Work Conv1x1Problem::work() const {
  size_t bytes = packed_size_ + size_t{spec_.m} * spec_.n * type_size(element_type(spec_.output_type()));
  for (const char* name : {"x", "bias", "residual"}) {
    if (const Tensor* input = data().find(name)) bytes += input->bytes().size();
  }
  return {.flops = 2.0 * spec_.m * spec_.n * spec_.k, .bytes = static_cast<double>(bytes)};
}

}  // namespace kiln::bench
