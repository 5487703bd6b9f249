#include "bench/llm/config_file.h"

#include <array>

#include "bench/llm/json_object.h"
#include "bench/support/error.h"
#include "bench/support/text.h"

namespace kiln::bench {
namespace {

using nlohmann::json;

enum class Architecture { kLlama, kQwen2, kQwen3 };

// These concern training, sampling, storage or provenance.
constexpr std::array kKeysWithNoEffect = {"_attn_implementation_autoset",
                                          "_name_or_path",
                                          "attention_dropout",
                                          "bos_token_id",
                                          "dtype",
                                          "eos_token_id",
                                          "initializer_range",
                                          "is_llama_config",
                                          "max_position_embeddings",
                                          "pad_token_id",
                                          "pretraining_tp",
                                          "torch_dtype",
                                          "transformers.js_config",
                                          "transformers_version",
                                          "use_cache"};

// These ask for other code, other storage, or the arithmetic of a related architecture.
constexpr std::array kUnsupportedKeys = {"attention_chunk_size",
                                         "attention_multiplier",
                                         "attn_logit_softcapping",
                                         "auto_map",
                                         "clip_qkv",
                                         "compression_config",
                                         "embedding_multiplier",
                                         "final_logit_softcapping",
                                         "logit_scale",
                                         "logits_scaling",
                                         "no_rope_layers",
                                         "num_experts",
                                         "num_local_experts",
                                         "quantization",
                                         "quantization_config",
                                         "query_pre_attn_scalar",
                                         "residual_multiplier"};

Architecture read_architecture(JsonObject& file) {
  constexpr std::array kClasses = {"LlamaForCausalLM", "Qwen2ForCausalLM", "Qwen3ForCausalLM"};
  const size_t index = file.word("model_type", {"llama", "qwen2", "qwen3"});
  if (const json* classes = file.find("architectures")) {
    require(classes->is_array(), "architectures must be a list, not {}", json_text(*classes));
    for (const json& name : *classes) {
      require(name == kClasses[index], "architectures names {}, and only {} is supported", json_text(name),
              kClasses[index]);
    }
  }
  return static_cast<Architecture>(index);
}

void refuse_unsupported(JsonObject& file) {
  for (const char* key : kUnsupportedKeys) file.require_neutral(key);
  file.word("hidden_act", {"silu", "swish"}, 0);
  file.require_neutral("partial_rotary_factor", 1);
  file.require_neutral("is_causal", true);
  for (const char* key : {"rope_interleaved", "use_mrope", "add_cross_attention", "is_encoder_decoder"}) {
    file.require_neutral(key, false);
  }
}

DecoderConfig read_sizes(JsonObject& file, Architecture architecture) {
  DecoderConfig config = {.layers = file.whole("num_hidden_layers", 1, 1024),
                          .width = file.whole("hidden_size", 1, 1 << 16),
                          .ffn_width = file.whole("intermediate_size", 2, 1 << 18),
                          .heads = file.whole("num_attention_heads", 1, 1024),
                          .vocabulary = file.whole("vocab_size", 1, 1 << 21)};
  config.kv_heads = file.whole("num_key_value_heads", 1, 1024, config.heads);
  config.head_size = file.whole("head_dim", 8, 512,
                                architecture == Architecture::kQwen3 ? 128 : config.width / config.heads);
  require(config.ffn_width % 2 == 0, "intermediate_size must be even, not {}", config.ffn_width);
  require(config.heads % config.kv_heads == 0,
          "num_key_value_heads is {}, which does not divide num_attention_heads, {}", config.kv_heads,
          config.heads);
  require(config.head_size % 8 == 0 && config.head_size >= 8 && config.head_size <= 512,
          "head_dim (by default hidden_size / num_attention_heads) must be a multiple of 8 up to 512, not {}",
          config.head_size);
  return config;
}

void read_biases(JsonObject& file, Architecture architecture, DecoderConfig& config) {
  if (architecture == Architecture::kQwen2) {
    config.has_qkv_bias = true;
  } else {
    config.has_qkv_bias = config.has_attention_output_bias = file.flag("attention_bias", false);
  }
  if (architecture != Architecture::kLlama) file.require_neutral("mlp_bias", false);
  config.has_ffn_bias = file.flag("mlp_bias", false);
}

struct Rope {
  double theta = 0;
  RopeScaling scaling = {};
  bool operator==(const Rope&) const = default;
};

std::optional<Rope> read_rope_object(JsonObject& file, const std::string& key, double theta) {
  const json* value = file.find(key);
  if (value == nullptr) return std::nullopt;
  require(value->is_object(), "{} must be an object, not {}", key, json_text(*value));
  JsonObject object(*value, key + ".");
  const std::vector<std::string> types = {"default", "linear", "llama3"};
  const std::string& type = types[object.word("rope_type", types, object.word("type", types, 0))];

  Rope rope = {object.positive("rope_theta", theta)};
  object.require_neutral("partial_rotary_factor", 1);
  if (type != "default") rope.scaling.factor = object.positive("factor");
  if (type == "llama3") {
    rope.scaling.band = {object.positive("original_max_position_embeddings"),
                         object.positive("low_freq_factor"), object.positive("high_freq_factor")};
    require(rope.scaling.band->low < rope.scaling.band->high,
            "{}.high_freq_factor must exceed low_freq_factor", key);
    file.require_neutral("original_max_position_embeddings", rope.scaling.band->original_length);
  }
  for (const std::string& unread : object.unread_keys()) {
    refuse("{} has {}, which is not supported with rope_type {}", key, in_quotes(unread), type);
  }
  return rope;
}

// transformers 4 writes rope_theta and rope_scaling, and 5 writes both in rope_parameters. Each would settle
// a contradiction between them its own way.
void read_rope(JsonObject& file, DecoderConfig& config) {
  const double theta = file.positive("rope_theta", config.rope_theta);
  const std::optional<Rope> older = read_rope_object(file, "rope_scaling", theta);
  const std::optional<Rope> newer = read_rope_object(file, "rope_parameters", theta);
  require(!older || !newer || older == newer, "rope_scaling and rope_parameters contradict each other");
  const Rope rope = newer.value_or(older.value_or(Rope{theta}));
  require(file.find("rope_theta") == nullptr || rope.theta == theta, "rope_theta is given as both {} and {}",
          theta, rope.theta);
  config.rope_theta = rope.theta;
  config.rope_scaling = rope.scaling;
}

uint32_t read_window(JsonObject& file, Architecture architecture) {
  if (architecture == Architecture::kLlama) {
    file.require_neutral("use_sliding_window", false);
    file.require_neutral("sliding_window");
    return 0;
  }
  const uint32_t window =
      file.whole("sliding_window", 1, UINT32_MAX, file.is_null("sliding_window") ? 0 : 4096);
  return file.flag("use_sliding_window", false) ? window : 0;
}

std::vector<uint32_t> read_windows(JsonObject& file, Architecture architecture, uint32_t layers) {
  const uint32_t window = read_window(file, architecture);
  const uint32_t first_sliding = file.whole("max_window_layers", 0, UINT32_MAX, 28);
  const json* types = file.find("layer_types");
  require(types == nullptr || (types->is_array() && types->size() == layers),
          "layer_types must list all {} layers", layers);
  std::vector<uint32_t> windows(layers);
  for (uint32_t layer = 0; layer < layers; ++layer) {
    bool slides = layer >= first_sliding;
    if (types != nullptr) {
      const json& type = (*types)[layer];
      slides = type != "full_attention";
      require(!slides || (type == "sliding_attention" && window != 0),
              "layer_types has {}; only full_attention is supported, and sliding_attention where Qwen's "
              "use_sliding_window and sliding_window are set",
              json_text(type));
    }
    if (slides) windows[layer] = window;
  }
  return windows;
}

}  // namespace

ConfigFile read_config_file(const std::filesystem::path& path) {
  const json document = read_json_object(path);
  JsonObject file(document);
  const Architecture architecture = read_architecture(file);
  refuse_unsupported(file);

  DecoderConfig config = read_sizes(file, architecture);
  config.is_tied = file.flag("tie_word_embeddings", false);
  config.has_qk_norm = architecture == Architecture::kQwen3;
  config.norm_eps = static_cast<float>(file.positive("rms_norm_eps", config.norm_eps));
  read_biases(file, architecture, config);
  read_rope(file, config);
  config.windows = read_windows(file, architecture, config.layers);

  for (const char* key : kKeysWithNoEffect) file.find(key);
  return {config, file.unread_keys()};
}

}  // namespace kiln::bench
