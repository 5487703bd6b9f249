#include "fuzz/target.h"

#include <cstdlib>
#include <cstring>
#include <filesystem>
#include <fstream>

#include "makeshader/pack/format.h"

namespace kiln::fuzz {

void expect(bool holds) {
  if (!holds) std::abort();
}

std::vector<char> sealed(std::string_view input) {
  std::vector<char> bytes(input.begin(), input.end());
  if (bytes.size() < pack::kHeaderBytes) return bytes;
  const auto size = static_cast<uint32_t>(bytes.size());
  const uint64_t checksum = pack::hash(input.substr(pack::kHeaderBytes));
  char* checksum_field = bytes.data() + pack::kHeaderBytes - sizeof checksum;
  std::memcpy(checksum_field - sizeof size, &size, sizeof size);
  std::memcpy(checksum_field, &checksum, sizeof checksum);
  return bytes;
}

}  // namespace kiln::fuzz

// `--write-seeds FOLDER` does only that.
extern "C" int LLVMFuzzerInitialize(int* argc, char*** argv) {
  if (*argc != 3 || std::string_view((*argv)[1]) != "--write-seeds") return 0;
  const std::filesystem::path folder = (*argv)[2];
  std::filesystem::create_directories(folder);
  size_t index = 0;
  for (const std::string& seed : kiln::fuzz::seeds()) {
    std::ofstream file(folder / ("seed-" + std::to_string(index++)), std::ios::binary);
    kiln::fuzz::expect((file << seed).flush().good());
  }
  std::exit(0);
}

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  kiln::fuzz::try_input({reinterpret_cast<const char*>(data), size});
  return 0;
}
