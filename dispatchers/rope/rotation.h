// What the rope op shares with attention: shaders/rope/rotation.h.
#pragma once

#include "dispatchers/op_plan.h"
#include "kiln/rope.h"

namespace kiln::rope {

void check(const kiln_rotation& rotation, uint32_t head_size);
// Absent where nothing is rotated.
Operand table(const char* name, const kiln_rotation& rotation);
shaders::RotationPart rotation_part(const kiln_rotation& rotation, pack::BufferRef cos, pack::BufferRef sin);

}  // namespace kiln::rope
