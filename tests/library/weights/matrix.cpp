#include "tests/library/weights/matrix.h"

#include "bench/support/arithmetic.h"
#include "bench/support/error.h"
#include "bench/support/random.h"

namespace kiln::test {
namespace {

using bench::check;
using bench::Tensor;

// Whole multiples of `step`, from `first` on.
Tensor steps(bench::ElementType type, const bench::Shape& shape, double first, double step, size_t count) {
  Tensor tensor(type, shape);
  bench::Random random(count);
  for (size_t i = 0; i < tensor.size(); ++i)
    tensor.set(i, first + step * static_cast<double>(random.below(count)));
  return tensor;
}

}  // namespace

Matrix::Matrix(uint32_t outputs, uint32_t inputs, uint32_t bits, uint32_t group, kiln_type scale_type)
    : format{outputs, inputs, bits} {
  using enum bench::ElementType;
  if (bits >= 16) {
    values = steps(bits == 16 ? kF16 : kF32, {outputs, inputs}, -8, 1.0 / 64, 1000);
    return;
  }
  format.group = group;
  format.scale_type = scale_type;
  values = steps(kU8, {outputs, inputs}, 0, 1, size_t{1} << bits);
  scales = steps(bench::element_type(scale_type), {outputs, bench::ceil_div(inputs, group)}, -0.625, 0.25, 6);
}

void Matrix::add_offsets() {
  format.mapping = KILN_CODES_OFFSET;
  offsets = steps(scales.type(), scales.shape(), -2, 0.125, 33);
}

kiln_weight_source Matrix::source() const {
  const bool is_dense = format.bits >= 16;
  return {is_dense ? KILN_WEIGHTS_DENSE : KILN_WEIGHTS_CODES,
          format.outputs,
          format.inputs,
          is_dense ? 0 : format.bits,
          format.group,
          array_of(values),
          array_of(scales),
          array_of(offsets)};
}

std::vector<float> Matrix::weights() const {
  std::vector<float> all;
  for (size_t i = 0; i < values.size(); ++i) {
    double weight = values.at(i);
    if (scales.size() > 0) {
      const size_t group = i / format.inputs * scales.shape()[1] + i % format.inputs / format.group;
      weight = scales.at(group) * (weight - (1 << (format.bits - 1))) +
               (offsets.size() > 0 ? offsets.at(group) : 0);
    }
    all.push_back(static_cast<float>(weight));
  }
  return all;
}

Bytes packed_bytes(const kiln_weight_source& source, uint8_t filler) {
  kiln_weight_format format{};
  size_t size = 0;
  check(kiln_weights_measure(&source, &format, &size));
  Bytes packed(size, filler);
  check(kiln_weights_pack(&source, packed.data(), size));
  return packed;
}

std::vector<float> weights_on_device(kiln_context* context, const Bytes& packed) {
  kiln_conv1x1_desc desc = {.x_type = KILN_TYPE_F32};
  check(kiln_weights_inspect(packed.data(), packed.size(), &desc.weights));
  const size_t inputs = desc.rows = desc.weights.inputs;
  const size_t outputs = desc.weights.outputs;
  std::vector<float> identity(inputs * inputs);
  for (size_t k = 0; k < inputs; ++k) identity[k * inputs + k] = 1;
  std::vector<float> transposed(inputs * outputs);

  const auto upload = [&](auto data) {
    BufferHandle buffer = make_buffer(context, data.size_bytes());
    check(kiln_buffer_write(buffer.get(), 0, data.data(), data.size_bytes()));
    return buffer;
  };
  const BufferHandle x = upload(std::span(identity));
  const BufferHandle weights = upload(std::span(packed));
  const BufferHandle y = upload(std::span(transposed));
  const kiln_conv1x1_views views = {.x = {x.get()}, .weights = {weights.get()}, .y = {y.get()}};
  const kiln_plan_options options = {.path = KILN_PATH_NOSUBGROUP};
  const ProgramHandle program = make_program(context);
  PlanHandle plan;
  check(kiln_conv1x1_plan(context, &desc, &options, out(plan)));
  check(kiln_conv1x1_record(program.get(), plan.get(), &views));
  check(kiln_program_run(program.get()));
  check(kiln_buffer_read(y.get(), 0, transposed.data(), std::span(transposed).size_bytes()));

  std::vector<float> found(transposed.size());
  for (size_t i = 0; i < found.size(); ++i) found[i] = transposed[i % inputs * outputs + i / inputs];
  return found;
}

}  // namespace kiln::test
