#include "tests/library/weights/matrix.h"

#include <numeric>

#include "bench/support/arithmetic.h"
#include "bench/support/error.h"
#include "bench/support/random.h"
#include "makeshader/pack/bytes.h"
#include "makeshader/pack/format.h"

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

template <class Values>
BufferHandle upload(kiln_context* context, const Values& values) {
  const size_t size = std::span(values).size_bytes();
  BufferHandle buffer = make_buffer(context, size);
  check(kiln_buffer_write(buffer.get(), 0, values.data(), size));
  return buffer;
}

std::vector<float> run_and_read(kiln_program* program, kiln_buffer* y, size_t count) {
  std::vector<float> values(count);
  check(kiln_program_run(program));
  check(kiln_buffer_read(y, 0, values.data(), count * sizeof(float)));
  return values;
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

kiln_status inspect(std::span<const uint8_t> packed) {
  kiln_weight_format format{};
  return kiln_weights_inspect(packed.data(), packed.size(), &format);
}

uint64_t hash_of(const Bytes& packed) { return pack::hash(pack::as_chars(std::as_bytes(std::span(packed)))); }

kiln_plan_options small_tile_options(kiln_path path) {
  if (path != KILN_PATH_COOPMAT) return {.path = path};
  static constexpr kiln_named_value kChoices[] = {{"blocks", 1}, {"fragments", 1}, {"steps", 1}};
  return {.path = path, .choices = kChoices, .choice_count = std::size(kChoices)};
}

std::vector<float> weights_on_device(kiln_context* context, std::span<const uint8_t> packed,
                                     const kiln_plan_options& options) {
  kiln_conv1x1_desc desc = {.x_type = KILN_TYPE_F32};
  check(kiln_weights_inspect(packed.data(), packed.size(), &desc.weights));
  const size_t inputs = desc.rows = desc.weights.inputs;
  const size_t outputs = desc.weights.outputs;
  std::vector<float> identity(inputs * inputs);
  for (size_t k = 0; k < inputs; ++k) identity[k * inputs + k] = 1;

  PlanHandle plan;
  check(kiln_conv1x1_plan(context, &desc, &options, out(plan)));
  const BufferHandle x = upload(context, identity);
  const BufferHandle weights = upload(context, packed);
  const BufferHandle y = make_buffer(context, inputs * outputs * sizeof(float));
  const BufferHandle scratch =
      make_buffer(context, std::max<uint64_t>(kiln_plan_describe(plan.get())->scratch_size, 4));
  const kiln_conv1x1_views views = {
      .x = {x.get()}, .weights = {weights.get()}, .y = {y.get()}, .scratch = {scratch.get()}};
  const ProgramHandle program = make_program(context);
  check(kiln_conv1x1_record(program.get(), plan.get(), &views));
  const std::vector<float> transposed = run_and_read(program.get(), y.get(), inputs * outputs);

  std::vector<float> found(transposed.size());
  for (size_t i = 0; i < found.size(); ++i) found[i] = transposed[i % inputs * outputs + i / inputs];
  return found;
}

std::vector<float> embedded_weights(kiln_context* context, std::span<const uint8_t> packed) {
  kiln_embedding_desc desc = {.y_type = KILN_TYPE_F32};
  check(kiln_weights_inspect(packed.data(), packed.size(), &desc.weights));
  desc.tokens = desc.weights.outputs;
  const size_t count = size_t{desc.tokens} * desc.weights.inputs;
  std::vector<int32_t> every_id(desc.tokens);
  std::iota(every_id.begin(), every_id.end(), 0);

  PlanHandle plan;
  check(kiln_embedding_plan(context, &desc, nullptr, out(plan)));
  const BufferHandle ids = upload(context, every_id);
  const BufferHandle weights = upload(context, packed);
  const BufferHandle y = make_buffer(context, count * sizeof(float));
  const kiln_embedding_views views = {.ids = {ids.get()}, .weights = {weights.get()}, .y = {y.get()}};
  const ProgramHandle program = make_program(context);
  check(kiln_embedding_record(program.get(), plan.get(), &views));
  return run_and_read(program.get(), y.get(), count);
}

}  // namespace kiln::test
