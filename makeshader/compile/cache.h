// Compiled modules kept between builds, one file a variant.
#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>

#include "makeshader/compile/sources.h"

namespace kiln::makeshader {

// SPIR-V in the form that a pack stores.
struct Module {
  uint32_t code_bytes = 0;
  std::string compressed;
};

// `recipe` is a hash of everything but source files that decides the module. Gives nothing if the file is
// missing or damaged, or if the recipe or any input under `root` has changed.
std::optional<Module> load_cached(const std::filesystem::path& file, uint64_t recipe,
                                  const std::filesystem::path& root);

void store_cached(const std::filesystem::path& file, uint64_t recipe, const Inputs& inputs,
                  const Module& module);

}  // namespace kiln::makeshader
