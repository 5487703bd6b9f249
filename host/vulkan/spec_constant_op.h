// SPIR-V's OpSpecConstantOp, on 32-bit integers and on Booleans held as 0 or 1.
#pragma once

#include <cstdint>
#include <optional>

namespace kiln::vulkan {

// An operand is empty where it is absent or has no value. The result is empty if it needs such an operand, if
// SPIR-V leaves it undefined, or if `opcode` is not a scalar operation.
using Scalar = std::optional<uint32_t>;
Scalar evaluate_spec_constant_op(uint32_t opcode, Scalar first, Scalar second, Scalar third);

}  // namespace kiln::vulkan
