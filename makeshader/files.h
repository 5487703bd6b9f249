#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>

namespace kiln::makeshader {

// Nothing if `path` is not a readable file.
std::optional<std::string> read_file(const std::filesystem::path& path);

// As read_file, without the byte-order mark that glslang would refuse.
std::optional<std::string> read_text(const std::filesystem::path& path);

// Replaces the file in one step, making its folder if need be. A file that already holds `contents` keeps
// its time, so that the build system rebuilds nothing from it.
void update_file(const std::filesystem::path& path, std::string_view contents);

}  // namespace kiln::makeshader
