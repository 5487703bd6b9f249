#include "bench/data/case.h"

#include "bench/support/error.h"

namespace kiln::bench {

const Tensor* Case::find(const std::string& tensor) const {
  const auto found = tensors.find(tensor);
  return found == tensors.end() ? nullptr : &found->second;
}

Case load_case(const std::string& path) {
  const SafetensorsFile file(path);
  Case loaded{.attributes = file.metadata()};
  require(loaded.attributes.contains("op"), "not a case file: its metadata has no 'op'");
  loaded.op = loaded.attributes.extract("op").mapped();
  constexpr uint64_t kMostBytes = uint64_t{16} << 30;
  uint64_t bytes = 0;
  for (const auto& [name, entry] : file.entries()) bytes += entry.end - entry.begin;
  require(bytes <= kMostBytes, "the case's tensors take {} bytes, and the limit is {}", bytes, kMostBytes);
  for (const auto& [name, entry] : file.entries()) loaded.tensors[name] = file.read(name);
  return loaded;
}

void save_case(const Case& saved, const std::string& path) {
  Metadata metadata = saved.attributes;
  metadata["op"] = saved.op;
  write_safetensors(path, metadata, saved.tensors);
}

}  // namespace kiln::bench
