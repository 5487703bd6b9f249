// GLSL to SPIR-V, through glslang.
#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <vector>

#include "makeshader/compile/sources.h"

namespace kiln::makeshader {

// Compiles a compute shader for Vulkan 1.1, serving `interface` as "interface.h". Throws InputError with
// the compiler's messages, which name file and line; a warning is an error.
std::vector<uint32_t> compile_glsl(Sources& sources, const std::filesystem::path& source,
                                   const std::string& interface);

std::string glslang_version();

}  // namespace kiln::makeshader
