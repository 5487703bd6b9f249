// Small checkpoints, written as transformers would write them.
#pragma once

#include <nlohmann/json.hpp>

#include "bench/data/safetensors.h"
#include "bench/llm/config.h"
#include "tests/bench/helpers.h"

namespace kiln::bench {

struct SmallModel {
  nlohmann::json config_file;
  DecoderConfig config;  // What that file means.
  // Each matrix is exact at 4, 8 and 16 bits in groups of 32, so one golden serves all three.
  Tensors tensors = {};

  void save(const TemporaryFolder& folder, size_t shards = 1) const;
};

// Every bias, Llama 3's RoPE in transformers 5's form, and F32.
SmallModel small_llama();
// A sliding layer, linear RoPE scaling in transformers 4's form, and F16.
SmallModel small_qwen2();
// A tied embedding, heads wider than the stream, and BF16.
SmallModel small_qwen3();

}  // namespace kiln::bench
