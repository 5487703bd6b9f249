// A config.json as transformers 4 and 5 write it.
#pragma once

#include <filesystem>

#include "bench/llm/config.h"

namespace kiln::bench {

struct ConfigFile {
  DecoderConfig config;
  // Keys that transformers' class for this architecture does not use either.
  std::vector<std::string> unknown_keys;
};

// Refuses, by name, an architecture or value that would change the result and is not supported.
ConfigFile read_config_file(const std::filesystem::path& path);

}  // namespace kiln::bench
