// The C++ that mirrors the manifests. It depends on nothing else, so editing a shader recompiles none of it.
#pragma once

#include <string>

#include "makeshader/manifest/model.h"

namespace kiln::makeshader {

// shaders.h: a struct for each part and each kernel.
std::string tables_header(const Library& library);

// shaders.cpp: the table of variants, and each kernel's call().
std::string tables_source(const Library& library);

}  // namespace kiln::makeshader
