#pragma once

#include <cstddef>
#include <span>

#include "dispatchers/weights/stack.h"

namespace kiln {

// Writes every byte of `packed`, which must be exactly the layout's size.
void pack_weights(const WeightStack& stack, std::span<std::byte> packed);

}  // namespace kiln
