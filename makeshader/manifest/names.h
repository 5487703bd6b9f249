// How manifest names are spelled in generated code, and whether they can be.
#pragma once

#include <array>
#include <string>
#include <string_view>

#include "makeshader/manifest/model.h"
#include "makeshader/pack/kernel_call.h"

namespace kiln::makeshader {

// What every kernel has without declaring it.
inline constexpr std::string_view kWorkgroupSize = "WORKGROUP_SIZE";
inline constexpr std::array<std::string_view, pack::kFirstGroupWords> kFirstGroupParameters = {
    "first_group_x", "first_group_y", "first_group_z"};

std::string struct_name(const Kernel& kernel);   // conv1x1_portable gives Conv1x1Portable
std::string struct_name(const Part& part);       // weights gives WeightsPart
std::string field_name(const Scalar& constant);  // BITS gives bits

// Throws InputError unless the name can stand in both C++ and GLSL.
void check_identifier(const Name& name);

// Throws InputError for the first name that is no identifier, or that clashes in the generated C++ or GLSL.
void check_names(const Library& library);

}  // namespace kiln::makeshader
