#include "bench/llm/config.h"

#include <map>

#include "bench/support/text.h"

namespace kiln::bench {
namespace {

DecoderConfig qwen3(uint32_t layers, uint32_t width, uint32_t ffn_width, uint32_t heads) {
  return {.layers = layers,
          .width = width,
          .ffn_width = ffn_width,
          .heads = heads,
          .kv_heads = 8,
          .head_size = 128,
          .vocabulary = 151936,
          .is_tied = true,
          .has_qk_norm = true,
          .rope_theta = 1e6};
}

std::map<std::string, DecoderConfig> all_shapes() {
  const DecoderConfig llama3_8b = {.layers = 32,
                                   .width = 4096,
                                   .ffn_width = 14336,
                                   .heads = 32,
                                   .kv_heads = 8,
                                   .head_size = 128,
                                   .vocabulary = 128256,
                                   .norm_eps = 1e-5F,
                                   .rope_theta = 5e5};
  return {{"qwen3-0.6b", qwen3(28, 1024, 3072, 16)},
          {"qwen3-4b", qwen3(36, 2560, 9728, 32)},
          {"llama3-8b", llama3_8b}};
}

}  // namespace

std::vector<std::string> shape_names() {
  std::vector<std::string> names;
  for (const auto& [name, config] : all_shapes()) names.push_back(name);
  return names;
}

std::optional<DecoderConfig> find_shape(const std::string& name) {
  const auto shapes = all_shapes();
  const auto found = shapes.find(lowercase(name));
  return found == shapes.end() ? std::nullopt : std::optional(found->second);
}

}  // namespace kiln::bench
