#pragma once

#include <filesystem>

#include "makeshader/compile/cache.h"
#include "makeshader/manifest/model.h"

namespace kiln::makeshader {

struct Compiled {
  Module module;
  bool from_cache = false;
};

// Compiles, optimises, validates, checks and compresses one variant, unless the folder `cache` (empty for
// none) already holds the result. May run on several threads at once. Throws InputError.
Compiled compile_variant(const Kernel& kernel, const Variant& variant, const std::filesystem::path& root,
                         const std::filesystem::path& cache);

}  // namespace kiln::makeshader
