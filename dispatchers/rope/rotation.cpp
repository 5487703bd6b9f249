#include "dispatchers/rope/rotation.h"

#include "dispatchers/error.h"

namespace kiln::rope {

void check(const kiln_rotation& rotation, uint32_t head_size) {
  require_dimension("cos: pairs", rotation.pairs, head_size / 2);
  require_dimension("cos: positions", rotation.positions);
  require_float_type("table_type", rotation.table_type);
}

Operand table(const char* name, const kiln_rotation& rotation) {
  return input(name, rotation.table_type, {rotation.positions, rotation.pairs});
}

shaders::RotationPart rotation_part(const kiln_rotation& rotation, pack::BufferRef cos, pack::BufferRef sin) {
  require(cos.stride == sin.stride, "cos and sin must have the same stride, not {} and {}", cos.stride,
          sin.stride);
  return {.cos = cos,
          .sin = sin,
          .table_rows = rotation.positions,
          .table_stride = stride_in_elements(cos, rotation.table_type),
          .rotated_pairs = rotation.pairs,
          .table_type = rotation.table_type,
          .interleaved = rotation.interleaved};
}

}  // namespace kiln::rope
