#include "tests/bench/llm_golden.h"

#include <cmath>
#include <numbers>
#include <numeric>

namespace kiln::bench {

using Vector = GoldenDecoder::Vector;

GoldenDecoder::GoldenDecoder(DecoderConfig config, Tensors tensors)
    : config_(std::move(config)), tensors_(std::move(tensors)), caches_(config_.layers) {}

Vector GoldenDecoder::linear(const std::string& module, const Vector& x) const {
  const Tensor& weights = tensors_.at(module + ".weight");
  const auto bias = tensors_.find(module + ".bias");
  Vector y(weights.shape()[0]);
  Vector row(x.size());
  for (size_t i = 0; i < y.size(); ++i) {
    weights.read(i * x.size(), row);
    y[i] = std::inner_product(row.begin(), row.end(), x.begin(),
                              bias == tensors_.end() ? 0 : bias->second.at(i));
  }
  return y;
}

// Each stretch of x as long as the weights is normalised on its own.
Vector GoldenDecoder::norm(const std::string& module, Vector x) const {
  const auto found = tensors_.find(module + ".weight");
  if (found == tensors_.end()) return x;
  const Tensor& gamma = found->second;
  for (size_t first = 0; first < x.size(); first += gamma.size()) {
    const double* part = &x[first];
    const double mean_square =
        std::inner_product(part, part + gamma.size(), part, 0.0) / static_cast<double>(gamma.size());
    for (size_t i = 0; i < gamma.size(); ++i)
      x[first + i] *= gamma.at(i) / std::sqrt(mean_square + config_.norm_eps);
  }
  return x;
}

double GoldenDecoder::frequency(size_t pair) const {
  const auto& [factor, band] = config_.rope_scaling;
  const double plain = 1 / std::pow(config_.rope_theta, 2 * static_cast<double>(pair) / config_.head_size);
  const double wavelength = 2 * std::numbers::pi / plain;
  if (!band || wavelength > band->original_length / band->low) return plain / factor;
  if (wavelength < band->original_length / band->high) return plain;
  const double blend = (band->original_length / wavelength - band->low) / (band->high - band->low);
  return (1 - blend) * plain / factor + blend * plain;
}

Vector GoldenDecoder::rotated(Vector heads, size_t position) const {
  const size_t pairs = config_.head_size / 2;
  for (size_t first = 0; first < heads.size(); first += config_.head_size) {
    for (size_t pair = 0; pair < pairs; ++pair) {
      const double angle = static_cast<double>(position) * frequency(pair);
      const double a = heads[first + pair];
      const double b = heads[first + pairs + pair];
      heads[first + pair] = a * std::cos(angle) - b * std::sin(angle);
      heads[first + pairs + pair] = b * std::cos(angle) + a * std::sin(angle);
    }
  }
  return heads;
}

Vector GoldenDecoder::attend(const Vector& queries, const Cache& cache, size_t window) const {
  const size_t size = config_.head_size;
  const size_t length = cache.keys.size();
  Vector y(queries.size());
  for (size_t head = 0; head < config_.heads; ++head) {
    const double* query = &queries[head * size];
    const size_t shared = head / (config_.heads / config_.kv_heads) * size;
    double total = 0;
    for (size_t key = window == 0 || window > length ? 0 : length - window; key < length; ++key) {
      const double weight =
          std::exp(std::inner_product(query, query + size, &cache.keys[key][shared], 0.0) / std::sqrt(size));
      total += weight;
      for (size_t i = 0; i < size; ++i) y[head * size + i] += weight * cache.values[key][shared + i];
    }
    for (size_t i = 0; i < size; ++i) y[head * size + i] /= total;
  }
  return y;
}

Vector GoldenDecoder::feed(size_t token) {
  Vector stream(config_.width);
  tensors_.at("model.embed_tokens.weight").read(token * stream.size(), stream);
  const auto add_to_stream = [&](const Vector& branch) {
    for (size_t i = 0; i < stream.size(); ++i) stream[i] += branch[i];
  };

  for (uint32_t layer = 0; layer < config_.layers; ++layer) {
    const std::string at = "model.layers." + std::to_string(layer) + ".";
    Cache& cache = caches_[layer];
    const size_t position = cache.keys.size();
    Vector x = norm(at + "input_layernorm", stream);
    const Vector queries =
        rotated(norm(at + "self_attn.q_norm", linear(at + "self_attn.q_proj", x)), position);
    cache.keys.push_back(
        rotated(norm(at + "self_attn.k_norm", linear(at + "self_attn.k_proj", x)), position));
    cache.values.push_back(linear(at + "self_attn.v_proj", x));
    add_to_stream(linear(at + "self_attn.o_proj", attend(queries, cache, config_.window(layer))));

    x = norm(at + "post_attention_layernorm", stream);
    const Vector gate = linear(at + "mlp.gate_proj", x);
    Vector up = linear(at + "mlp.up_proj", x);
    for (size_t i = 0; i < up.size(); ++i) up[i] *= gate[i] / (1 + std::exp(-gate[i]));
    add_to_stream(linear(at + "mlp.down_proj", up));
  }
  return linear(tensors_.contains("lm_head.weight") ? "lm_head" : "model.embed_tokens",
                norm("model.norm", stream));
}

}  // namespace kiln::bench
