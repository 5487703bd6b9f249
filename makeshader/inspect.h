// `makeshader inspect`
#pragma once

#include <filesystem>
#include <string>

namespace kiln::makeshader {

// Unpacks and reflects every module in the pack, and returns a table or a JSON document to print.
// Throws InputError if the file is not a sound pack.
std::string inspect(const std::filesystem::path& path, bool as_json);

}  // namespace kiln::makeshader
