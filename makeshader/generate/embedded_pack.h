#pragma once

#include <string>
#include <string_view>

namespace kiln::makeshader {

// embedded_pack.cpp: defines kiln::shaders::embedded_pack() to return these bytes.
std::string embedded_pack_source(std::string_view pack);

}  // namespace kiln::makeshader
