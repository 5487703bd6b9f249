#include "bench/data/safetensors.h"

#include <sys/mman.h>
#include <unistd.h>

#include "bench/support/error.h"
#include "fuzz/target.h"

namespace kiln::fuzz {
namespace {

constexpr size_t kLengthBytes = sizeof(uint64_t);

std::string with_length(std::string_view rest, uint64_t length) {
  return std::string(reinterpret_cast<const char*>(&length), kLengthBytes) + std::string(rest);
}

void read(std::string_view bytes) {
  static const int file_in_memory = memfd_create("input", 0);
  expect(ftruncate(file_in_memory, 0) == 0);
  expect(pwrite(file_in_memory, bytes.data(), bytes.size(), 0) == std::ssize(bytes));
  try {
    const bench::SafetensorsFile file("/proc/self/fd/" + std::to_string(file_in_memory));
    size_t total = 0;
    for (const auto& [name, entry] : file.entries()) {
      const bench::Tensor tensor = file.read(name);
      expect(tensor.bytes().size() == entry.end - entry.begin);
      if (tensor.size() > 0) tensor.at(tensor.size() - 1);
      total += tensor.bytes().size();
    }
    expect(total <= bytes.size());
  } catch (const bench::Error&) {
    return;
  }
}

}  // namespace

std::vector<std::string> seeds() {
  std::vector<std::string> files;
  for (const std::string header : {
           R"({"t":{"dtype":"F32","shape":[2,2],"data_offsets":[0,16]}})",
           R"({"__metadata__":{"op":"\u00e9"},"a":{"dtype":"BF16","shape":[],"data_offsets":[0,2]},)"
           R"("b":{"dtype":"U8","shape":[3],"data_offsets":[2,5]}})",
           R"({"a":{"dtype":"F16","shape":[0,4294967296],"data_offsets":[0,0]},)"
           R"("b":{"dtype":"I32","shape":[1],"data_offsets":[8,12]},)"
           R"("c":{"dtype":"I64","shape":[1],"data_offsets":[0,8],"more":[-1.5e3,true,null]}})",
       }) {
    files.push_back(with_length(header + std::string(16, '\1'), header.size()));
  }
  return files;
}

void try_input(std::string_view input) {
  read(input);
  if (input.size() < kLengthBytes) return;
  // Again with a length that ends the header at the last brace, so that its text can grow and shrink.
  const std::string_view rest = input.substr(kLengthBytes);
  read(with_length(rest, rest.rfind('}') + 1));
}

}  // namespace kiln::fuzz
