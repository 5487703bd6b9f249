// Small weight matrices whose every weight is exact in f16, so that products can be compared bit for bit.
#pragma once

#include "bench/data/tensor.h"
#include "kiln/weights.h"
#include "tests/library/support/call.h"

namespace kiln::test {

// The data is a fixed function of the format, and stored fixtures depend on it.
struct Matrix {
  // 16 and 32 bits are dense. `group` is not 0.
  Matrix(uint32_t outputs, uint32_t inputs, uint32_t bits, uint32_t group = 32,
         kiln_type scale_type = KILN_TYPE_F16);

  void add_offsets();
  // Refers to this object.
  kiln_weight_source source() const;
  // outputs x inputs.
  std::vector<float> weights() const;

  kiln_weight_format format;
  bench::Tensor values;
  bench::Tensor scales;
  bench::Tensor offsets;
};

// `filler` is what the memory holds beforehand. Throws on failure.
Bytes packed_bytes(const kiln_weight_source& source, uint8_t filler = 0);

kiln_status inspect(std::span<const uint8_t> packed);
uint64_t hash_of(const Bytes& packed);

// Chooses a matrix tile that a software device compiles quickly.
kiln_plan_options small_tile_options(kiln_path path);

// The weights that conv1x1 finds in `packed`, by multiplying them with the identity.
std::vector<float> weights_on_device(kiln_context* context, std::span<const uint8_t> packed,
                                     const kiln_plan_options& options = {.path = KILN_PATH_NOSUBGROUP});
// Those that embedding finds.
std::vector<float> embedded_weights(kiln_context* context, std::span<const uint8_t> packed);

}  // namespace kiln::test
