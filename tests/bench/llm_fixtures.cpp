#include "tests/bench/llm_fixtures.h"

#include "bench/data/random_tensor.h"
#include "bench/llm/parameters.h"

namespace kiln::bench {
namespace {

using nlohmann::json;

// 4-bit codes times a power of two, with the lowest code in every group.
Tensor exact_matrix(ElementType type, const Shape& shape, Random random) {
  Tensor matrix(type, shape);
  for (size_t first = 0; first < matrix.size(); first += 32) {
    const double scale = random.pick({0x1p-5, -0x1p-5, 0x1p-6, -0x1p-6});
    for (size_t i = 0; i < 32; ++i)
      matrix.set(first + i, scale * (static_cast<double>(random.below(15)) - 7));
    matrix.set(first + random.below(32), scale * -8);
  }
  return matrix;
}

SmallModel complete(const char* file_text, DecoderConfig config, ElementType type) {
  json file = json::parse(file_text);
  file["num_hidden_layers"] = config.layers = 2;
  file["hidden_size"] = config.width = 64;
  file["intermediate_size"] = config.ffn_width = 96;
  file["num_attention_heads"] = config.heads = 4;
  file["num_key_value_heads"] = config.kv_heads = 2;
  file["vocab_size"] = config.vocabulary = 211;
  SmallModel model = {file, config};
  for (const auto& [name, shape] : all_parameters(config)) {
    const Random random = Random(1).fork(name);
    const double mean = name.ends_with("bias") ? 0 : 1;
    model.tensors[name] = shape.size() == 2 ? exact_matrix(type, shape, random)
                                            : random_tensor(type, shape, mean - 0.5, mean + 0.5, random);
  }
  return model;
}

}  // namespace

void SmallModel::save(const TemporaryFolder& folder, size_t shards) const {
  folder.write("config.json", config_file.dump(2));
  std::map<std::string, Tensors> files;
  json index;
  for (size_t next = 0; const auto& [name, tensor] : tensors) {
    const std::string file =
        shards == 1 ? "model.safetensors" : fmt::format("model-{}.safetensors", next++ % shards);
    files[file][name] = tensor;
    index["weight_map"][name] = file;
  }
  for (const auto& [file, contents] : files) write_safetensors(folder.path(file), {}, contents);
  if (shards > 1) folder.write("model.safetensors.index.json", index.dump());
}

SmallModel small_llama() {
  return complete(R"({"architectures": ["LlamaForCausalLM"], "model_type": "llama", "hidden_act": "silu",
                      "attention_bias": true, "mlp_bias": true, "rms_norm_eps": 0.001,
                      "rope_parameters": {"rope_type": "llama3", "rope_theta": 500.0, "factor": 8.0, "low_freq_factor": 1.0,
                                          "high_freq_factor": 4.0, "original_max_position_embeddings": 48}})",
                  {.head_size = 16,
                   .has_qkv_bias = true,
                   .has_attention_output_bias = true,
                   .has_ffn_bias = true,
                   .norm_eps = 1e-3F,
                   .rope_theta = 500,
                   .rope_scaling = {8, {{48, 1, 4}}}},
                  kF32);
}

SmallModel small_qwen2() {
  return complete(
      R"({"architectures": ["Qwen2ForCausalLM"], "model_type": "qwen2", "rope_theta": 2000,
                      "rope_scaling": {"type": "linear", "factor": 2.0},
                      "use_sliding_window": true, "sliding_window": 7, "max_window_layers": 1})",
      {.head_size = 16, .has_qkv_bias = true, .rope_theta = 2000, .rope_scaling = {2}, .windows = {0, 7}},
      kF16);
}

SmallModel small_qwen3() {
  return complete(R"({"architectures": ["Qwen3ForCausalLM"], "model_type": "qwen3", "head_dim": 32,
                      "tie_word_embeddings": true, "rope_scaling": null, "sliding_window": null,
                      "layer_types": ["full_attention", "full_attention"]})",
                  {.head_size = 32, .is_tied = true, .has_qk_norm = true}, kBF16);
}

}  // namespace kiln::bench
