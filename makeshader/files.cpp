#include "makeshader/files.h"

#include <fmt/format.h>

#include <cerrno>
#include <fstream>
#include <random>
#include <system_error>

namespace kiln::makeshader {

namespace fs = std::filesystem;

std::optional<std::string> read_file(const fs::path& path) {
  std::error_code error;
  const auto size = fs::file_size(path, error);
  if (error) return std::nullopt;
  std::string contents(size, '\0');
  if (!std::ifstream(path, std::ios::binary).read(contents.data(), static_cast<std::streamsize>(size))) {
    return std::nullopt;
  }
  return contents;
}

std::optional<std::string> read_text(const fs::path& path) {
  constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";
  std::optional<std::string> text = read_file(path);
  if (!text) return std::nullopt;
  if (text->starts_with(kByteOrderMark)) text->erase(0, kByteOrderMark.size());
  return text;
}

void update_file(const fs::path& path, std::string_view contents) {
  if (read_file(path) == contents) return;
  if (fs::exists(path) && !fs::is_regular_file(path)) {
    throw std::runtime_error(fmt::format("cannot write {}: it is not a regular file", path.string()));
  }
  if (path.has_parent_path()) fs::create_directories(path.parent_path());

  // A name of its own, because two builds may share an output folder.
  const fs::path draft = fmt::format("{}.{:08x}.tmp", path.string(), std::random_device()());
  std::ofstream file(draft, std::ios::binary);
  file << contents;
  file.close();
  if (!file) {
    const int cause = errno;
    std::error_code ignored;
    fs::remove(draft, ignored);
    throw std::system_error(cause, std::generic_category(), "cannot write " + path.string());
  }
  fs::rename(draft, path);
}

}  // namespace kiln::makeshader
