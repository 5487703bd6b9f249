#include "bench/ops/common/rotation.h"

#include <cmath>

#include "bench/support/error.h"

namespace kiln::bench {

Fields rotation_fields(kiln_rotation& rotation) {
  return {field("pairs", rotation.pairs), field("positions", rotation.positions),
          field("table_type", rotation.table_type), attribute(field("interleaved", rotation.interleaved))};
}

void validate_rotation(const kiln_rotation& rotation, uint32_t head_size) {
  require(rotation.pairs <= head_size / 2, "the {} pairs of 'cos' must fit in a head_size of {}",
          rotation.pairs, head_size);
  require(rotation.pairs == 0 || rotation.positions > 0, "the positions of 'cos' must be at least 1");
  require(rotation.table_type != KILN_TYPE_NONE, "table_type must be f16 or f32");
  require(rotation.pairs > 0 || !rotation.interleaved, "interleaved needs pairs, in 'cos' and 'sin'");
}

void read_rotation(TensorRules& rules, kiln_rotation& rotation) {
  const ElementType cos_type = rules.required("cos", {"P", "R"}).type();
  const ElementType sin_type = rules.required("sin", {"P", "R"}).type();
  // The tables share a type on the device, and f32 holds both exactly.
  rotation.table_type = cos_type == sin_type ? api_type(cos_type) : KILN_TYPE_F32;
  rotation.positions = rules.size("P");
  rotation.pairs = rules.size("R");
}

Tensors generate_tables(const kiln_rotation& rotation) {
  Tensor cos(element_type(rotation.table_type), {rotation.positions, rotation.pairs});
  Tensor sin(cos.type(), cos.shape());
  for (size_t pair = 0; pair < rotation.pairs; ++pair) {
    const double frequency = std::pow(1e4, -static_cast<double>(pair) / rotation.pairs);
    for (size_t position = 0; position < rotation.positions; ++position) {
      const double angle = static_cast<double>(position) * frequency;
      cos.set(position * rotation.pairs + pair, std::cos(angle));
      sin.set(position * rotation.pairs + pair, std::sin(angle));
    }
  }
  return {{"cos", cos}, {"sin", sin}};
}

}  // namespace kiln::bench
