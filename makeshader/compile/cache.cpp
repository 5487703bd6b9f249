#include "makeshader/compile/cache.h"

#include "makeshader/files.h"
#include "makeshader/pack/bytes.h"

namespace kiln::makeshader {

std::optional<Module> load_cached(const std::filesystem::path& file, uint64_t recipe,
                                  const std::filesystem::path& root) {
  const std::optional<std::string> bytes = read_file(file);
  if (!bytes || bytes->size() < 2 * sizeof(uint64_t)) return std::nullopt;
  pack::ByteReader reader(*bytes);
  const auto checksum = reader.integer<uint64_t>();
  if (checksum != pack::hash(reader.rest()) || reader.integer<uint64_t>() != recipe) return std::nullopt;

  Inputs then;
  Sources now(root);
  for (auto count = reader.integer<uint32_t>(); count > 0; --count) {
    const std::string path(reader.string());
    then[path] = reader.integer<uint64_t>();
    now.read(path);
  }
  if (now.inputs() != then) return std::nullopt;
  return Module{.code_bytes = reader.integer<uint32_t>(), .compressed = std::string(reader.rest())};
}

void store_cached(const std::filesystem::path& file, uint64_t recipe, const Inputs& inputs,
                  const Module& module) {
  pack::ByteWriter body;
  body.integer(recipe);
  body.integer(static_cast<uint32_t>(inputs.size()));
  for (const auto& [path, hash] : inputs) {
    body.string(path);
    body.integer(hash);
  }
  body.integer(module.code_bytes);
  body.raw(module.compressed);

  pack::ByteWriter checksum;
  checksum.integer(pack::hash(body.bytes()));
  update_file(file, checksum.bytes() + body.bytes());
}

}  // namespace kiln::makeshader
