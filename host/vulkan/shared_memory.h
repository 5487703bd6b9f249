// A SPIR-V module's workgroup memory, as its specialisation constants make it.
#pragma once

#include <cstdint>
#include <span>
#include <string_view>

namespace kiln::vulkan {

// Bytes, with `constants` by id and the variables laid out in order by std430's rules. Counts up to 2^32.
// Throws, naming `name`: KILN_INVALID for a malformed module, and KILN_UNSUPPORTED if an array's length is
// undefined or takes more than arithmetic on 32-bit scalars.
uint64_t shared_memory_of(std::string_view name, std::span<const uint32_t> spirv,
                          std::span<const uint32_t> constants);

}  // namespace kiln::vulkan
