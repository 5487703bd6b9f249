// Optimisation and validation, through SPIRV-Tools.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace kiln::makeshader {

// Whether spirv-opt has a pass, or a recipe of passes, by this flag.
bool is_optimiser_flag(const std::string& flag);

// Runs `passes`, then removes dead code, unused buffer views and names. The module is validated for
// Vulkan 1.1 before and after; if that fails, throws InputError located at `where`.
std::vector<uint32_t> optimise(const std::vector<uint32_t>& module, const std::vector<std::string>& passes,
                               const std::string& where);

std::string spirv_tools_version();

}  // namespace kiln::makeshader
