#pragma once

#include <string>

#include "makeshader/manifest/model.h"

namespace kiln::makeshader {

// The GLSL that `#include "interface.h"` yields in this variant.
std::string interface_header(const Kernel& kernel, const Variant& variant);

}  // namespace kiln::makeshader
