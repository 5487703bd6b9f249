// A cache on disk. Any number of threads and processes may read and replace one file.
#pragma once

#include <filesystem>
#include <string>
#include <string_view>

namespace kiln::pipeline_cache {

// Throws Miss unless `path` is a readable, regular file within the limit of size.
std::string read_file(const std::filesystem::path& path);

// Writes PATH.draft and renames it, making the folder if need be. Writers take turns at that one draft, so
// whatever a killed one leaves goes with the next save. Throws std::system_error, and the old file then
// stays.
void replace_file(const std::filesystem::path& path, std::string_view bytes);

}  // namespace kiln::pipeline_cache
