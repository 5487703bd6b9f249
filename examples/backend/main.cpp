// A small backend that owns its Vulkan device, and has Kiln compute y = relu(rms_norm(x) * weights^T) on it.
#include <kiln/kiln.hpp>

#include <algorithm>
#include <cmath>
#include <cstdio>
#include <vector>

#include "gpu.h"

namespace {

constexpr uint32_t kRows = 3;
constexpr uint32_t kInputs = 64;
constexpr uint32_t kOutputs = 40;
constexpr float kEps = 1e-5f;
constexpr float kScale = 0.125f;

// Where the tensors lie in the backend's buffer, in bytes. x is a slice of a wider matrix, from its second
// column.
constexpr uint64_t kX = sizeof(float);
constexpr uint64_t kXStride = (kInputs + 3) * sizeof(float);
constexpr uint64_t kNormed = 4096;
constexpr uint64_t kY = 8192;
constexpr uint64_t kWeights = 12288;
constexpr uint64_t kScratch = 65536;
constexpr uint64_t kMemorySize = 1 << 20;

float x_at(uint32_t row, uint32_t input) { return std::sin(static_cast<float>(row * kInputs + input)); }
uint8_t code_at(uint32_t output, uint32_t input) { return (output * 7 + input * input) % 16; }

double expected_y(uint32_t row, uint32_t output) {
  double squares = 0;
  double sum = 0;
  for (uint32_t i = 0; i < kInputs; ++i) {
    squares += x_at(row, i) * x_at(row, i);
    sum += x_at(row, i) * kScale * static_cast<float>(code_at(output, i) - 8);
  }
  return std::max(sum / std::sqrt(squares / kInputs + kEps), 0.0);
}

// Packs 4-bit codes straight into the backend's memory.
kiln_weight_format load_weights(std::byte* destination) {
  std::vector<uint8_t> codes(size_t{kOutputs} * kInputs);
  for (uint32_t i = 0; i < codes.size(); ++i) codes[i] = code_at(i / kInputs, i % kInputs);
  const std::vector<float> scales(kOutputs, kScale);
  const kiln_weight_source source = {.encoding = KILN_WEIGHTS_CODES,
                                     .outputs = kOutputs,
                                     .inputs = kInputs,
                                     .bits = 4,
                                     .values = {codes.data(), codes.size()},
                                     .scales = {scales.data(), scales.size() * sizeof(float), KILN_TYPE_F32}};
  kiln_weight_format format;
  size_t size = 0;
  check(kiln_weights_measure(&source, &format, &size));
  check(kiln_weights_pack(&source, destination, size));
  return format;
}

void run_layer(const Gpu& gpu) {
  // Once a model.
  kiln::BufferHandle memory;
  check(kiln_vulkan_wrap(gpu.kiln, gpu.buffer, kMemorySize, kiln::out(memory)));
  const auto at = [&](uint64_t offset) { return kiln_view{memory.get(), offset}; };
  const kiln_weight_format format = load_weights(gpu.bytes + kWeights);

  // Once a shape.
  const kiln_norm_desc norm = {.rows = kRows,
                               .channels = kInputs,
                               .norm = {.kind = KILN_NORM_RMS, .eps = kEps},
                               .x_type = KILN_TYPE_F32};
  const kiln_conv1x1_desc linear = {
      .rows = kRows, .weights = format, .x_type = KILN_TYPE_F32, .activation = KILN_ACTIVATION_RELU};
  const kiln_placement slice = {.view = "x", .row_stride = kXStride, .any_offset = true};
  const kiln_plan_options sliced = {.placements = &slice, .placement_count = 1};
  kiln::PlanHandle norm_plan;
  kiln::PlanHandle linear_plan;
  check(kiln_norm_plan(gpu.kiln, &norm, &sliced, kiln::out(norm_plan)));
  check(kiln_conv1x1_plan(gpu.kiln, &linear, nullptr, kiln::out(linear_plan)));

  // Once a step. Kiln puts the barrier between the two calls.
  const kiln_norm_views norm_views = {.x = at(kX), .y = at(kNormed), .scratch = at(kScratch)};
  const kiln_conv1x1_views linear_views = {
      .x = at(kNormed), .weights = at(kWeights), .y = at(kY), .scratch = at(kScratch)};
  kiln::ProgramHandle program;
  check(kiln_program_create(gpu.kiln, kiln::out(program)));
  check(kiln_norm_record(program.get(), norm_plan.get(), &norm_views));
  check(kiln_conv1x1_record(program.get(), linear_plan.get(), &linear_views));

  // One submission, or more if the program is too long for the device to take at once.
  kiln_vulkan_cursor cursor = {};
  do {
    gpu.begin();
    cursor.spent = 0;
    check(kiln_vulkan_record(program.get(), gpu.commands, &cursor));
    gpu.finish();
  } while (cursor.left > 0);
}

}  // namespace

int main() {
  const Gpu gpu(kMemorySize);
  for (uint32_t row = 0; row < kRows; ++row) {
    auto* x = reinterpret_cast<float*>(gpu.bytes + kX + row * kXStride);
    for (uint32_t i = 0; i < kInputs; ++i) x[i] = x_at(row, i);
  }
  auto* y = reinterpret_cast<float*>(gpu.bytes + kY);
  std::fill_n(y, kRows * kOutputs, NAN);

  run_layer(gpu);

  // Matrix units round x to f16.
  uint32_t wrong = 0;
  for (uint32_t i = 0; i < kRows * kOutputs; ++i) {
    if (!(std::abs(y[i] - expected_y(i / kOutputs, i % kOutputs)) < 0.02)) ++wrong;
  }
  std::printf("%s: %u of %u outputs are wrong\n", kiln_context_device(gpu.kiln)->name, wrong,
              kRows * kOutputs);
  return wrong == 0 ? 0 : 1;
}
