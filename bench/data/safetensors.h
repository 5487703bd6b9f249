// The safetensors container: a length, a JSON header, then the tensors' bytes.
#pragma once

#include <map>
#include <string>

#include "bench/data/tensor.h"

namespace kiln::bench {

using Metadata = std::map<std::string, std::string>;
using Tensors = std::map<std::string, Tensor>;

// Opening reads only the header, and checks it against the file's size.
class SafetensorsFile {
 public:
  struct Entry {
    std::string dtype;  // A file may hold types that Tensor lacks; only reading those is refused.
    Shape shape;
    uint64_t begin = 0;  // Relative to the end of the header.
    uint64_t end = 0;
  };

  explicit SafetensorsFile(std::string path);

  const Metadata& metadata() const { return metadata_; }
  const std::map<std::string, Entry>& entries() const { return entries_; }
  Tensor read(const std::string& name) const;

 private:
  std::string path_;
  uint64_t data_start_ = 0;
  Metadata metadata_;
  std::map<std::string, Entry> entries_;
};

void write_safetensors(const std::string& path, const Metadata& metadata, const Tensors& tensors);

}  // namespace kiln::bench
