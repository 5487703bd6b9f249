// The tensors that a config implies, under Hugging Face's names.
#pragma once

#include <string>
#include <vector>

#include "bench/data/tensor.h"
#include "bench/llm/config.h"

namespace kiln::bench {

struct Parameter {
  std::string name;  // Empty where the config has no such tensor.
  Shape shape;

  bool exists() const { return !name.empty(); }
};

struct Linear {
  Parameter weight;  // outputs x inputs
  Parameter bias;
};

struct LayerParameters {
  Parameter attention_norm, query_norm, key_norm, ffn_norm;
  Linear query, key, value, attention_output, gate, up, down;
};

// Those outside the layers. A tied decoder has no `output`.
struct OuterParameters {
  Parameter embedding, norm, output;
};

inline constexpr const char* kEmbeddingName = "model.embed_tokens.weight";
inline constexpr const char* kOutputName = "lm_head.weight";

LayerParameters layer_parameters(const DecoderConfig& config, uint32_t layer);
OuterParameters outer_parameters(const DecoderConfig& config);
// Every one that exists.
std::vector<Parameter> all_parameters(const DecoderConfig& config);

}  // namespace kiln::bench
