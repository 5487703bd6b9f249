#pragma once

#include <filesystem>

#include "makeshader/manifest/model.h"

namespace kiln::makeshader {

// Reads and checks every <root>/*/manifest.toml, in the order of their folders' names. Throws InputError.
Library read_manifests(const std::filesystem::path& root);

}  // namespace kiln::makeshader
