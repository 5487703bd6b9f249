#include "bench/llm/parameters.h"

#include <fmt/core.h>

namespace kiln::bench {

LayerParameters layer_parameters(const DecoderConfig& config, uint32_t layer) {
  const auto parameter = [&](const char* module, const char* kind, const Shape& shape, bool exists) {
    return exists ? Parameter{fmt::format("model.layers.{}.{}.{}", layer, module, kind), shape} : Parameter{};
  };
  const auto norm = [&](const char* module, size_t size, bool exists) {
    return parameter(module, "weight", {size}, exists);
  };
  const auto linear = [&](const char* module, size_t outputs, size_t inputs, bool has_bias) {
    return Linear{parameter(module, "weight", {outputs, inputs}, true),
                  parameter(module, "bias", {outputs}, has_bias)};
  };
  const size_t width = config.width;
  return {.attention_norm = norm("input_layernorm", width, true),
          .query_norm = norm("self_attn.q_norm", config.head_size, config.has_qk_norm),
          .key_norm = norm("self_attn.k_norm", config.head_size, config.has_qk_norm),
          .ffn_norm = norm("post_attention_layernorm", width, true),
          .query = linear("self_attn.q_proj", config.query_width(), width, config.has_qkv_bias),
          .key = linear("self_attn.k_proj", config.kv_width(), width, config.has_qkv_bias),
          .value = linear("self_attn.v_proj", config.kv_width(), width, config.has_qkv_bias),
          .attention_output =
              linear("self_attn.o_proj", width, config.query_width(), config.has_attention_output_bias),
          .gate = linear("mlp.gate_proj", config.ffn_width, width, config.has_ffn_bias),
          .up = linear("mlp.up_proj", config.ffn_width, width, config.has_ffn_bias),
          .down = linear("mlp.down_proj", width, config.ffn_width, config.has_ffn_bias)};
}

OuterParameters outer_parameters(const DecoderConfig& config) {
  const Shape table = {config.vocabulary, config.width};
  return {.embedding = {kEmbeddingName, table},
          .norm = {"model.norm.weight", {config.width}},
          .output = config.is_tied ? Parameter{} : Parameter{kOutputName, table}};
}

std::vector<Parameter> all_parameters(const DecoderConfig& config) {
  const OuterParameters outer = outer_parameters(config);
  std::vector<Parameter> all = {outer.embedding, outer.norm, outer.output};
  for (uint32_t index = 0; index < config.layers; ++index) {
    const LayerParameters layer = layer_parameters(config, index);
    all.insert(all.end(), {layer.attention_norm, layer.query_norm, layer.key_norm, layer.ffn_norm});
    for (const Linear* linear : {&layer.query, &layer.key, &layer.value, &layer.attention_output, &layer.gate,
                                 &layer.up, &layer.down}) {
      all.insert(all.end(), {linear->weight, linear->bias});
    }
  }
  std::erase_if(all, [](const Parameter& parameter) { return !parameter.exists(); });
  return all;
}

}  // namespace kiln::bench
