#include "dispatchers/rope/rotation.h"

namespace kiln::rope {

void check(const kiln_rotation& rotation, uint32_t head_size) {
  require_dimension("cos: pairs", rotation.pairs, head_size / 2);
  require_dimension("cos: positions", rotation.positions);
  require_float_type("table_type", rotation.table_type);
}

Operand table(const char* name, const kiln_rotation& rotation) {
  return input(name, rotation.table_type, {rotation.pairs, rotation.positions});
}

shaders::RotationPart rotation_part(const kiln_rotation& rotation, pack::BufferRef cos, pack::BufferRef sin) {
  return {.cos = cos,
          .sin = sin,
          .table_rows = rotation.positions,
          .rotated_pairs = rotation.pairs,
          .table_type = rotation.table_type,
          .interleaved = rotation.interleaved};
}

}  // namespace kiln::rope
