// The shape and arithmetic of a Llama-style decoder.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace kiln::bench {

// Slows RoPE's frequencies by `factor`: all of them, or with a `band` only the slow ones, as Llama 3 does.
struct RopeScaling {
  struct Band {
    double original_length = 0;
    // A pair that turns fewer than `low` times in that length is slowed fully, and over `high` not at all.
    double low = 0;
    double high = 0;
    bool operator==(const Band&) const = default;
  };

  double factor = 1;
  std::optional<Band> band;
  bool operator==(const RopeScaling&) const = default;
};

struct DecoderConfig {
  uint32_t layers = 0;
  uint32_t width = 0;
  uint32_t ffn_width = 0;
  uint32_t heads = 0;
  uint32_t kv_heads = 0;
  uint32_t head_size = 0;
  uint32_t vocabulary = 0;
  bool is_tied = false;  // The embedding is also the output layer.
  bool has_qk_norm = false;
  bool has_qkv_bias = false;
  bool has_attention_output_bias = false;
  bool has_ffn_bias = false;
  float norm_eps = 1e-6F;
  double rope_theta = 1e4;
  RopeScaling rope_scaling = {};
  std::vector<uint32_t> windows = {};  // One a layer, with 0 for none; or empty.

  uint32_t query_width() const { return heads * head_size; }
  uint32_t kv_width() const { return kv_heads * head_size; }
  uint32_t window(uint32_t layer) const { return windows.empty() ? 0 : windows[layer]; }
};

// The shapes of some published models.
std::vector<std::string> shape_names();
std::optional<DecoderConfig> find_shape(const std::string& name);

}  // namespace kiln::bench
