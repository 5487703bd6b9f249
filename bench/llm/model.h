// A decoder's weights on the host, made one tensor at a time.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "bench/llm/parameters.h"
#include "bench/ops/conv1x1/spec.h"

namespace kiln::bench {

struct Quantisation {
  uint32_t bits = 4;  // 2 to 6, or 8, for symmetric codes with f16 scales; 16 or 32 for floats.
  uint32_t group = 32;

  bool is_dense() const { return bits >= 16; }
  // Refuses bits or a group that this matrix cannot have.
  Conv1x1Spec spec_for(const Shape& matrix) const {
    return validated(Conv1x1Spec{.n = static_cast<uint32_t>(matrix[0]),
                                 .k = static_cast<uint32_t>(matrix[1]),
                                 .bits = bits,
                                 .group = group});
  }
};

struct Matrix {
  Tensor values;  // Floats, or one code a byte.
  Tensor scales;  // Empty with floats.
};

// Threads may share one. Reading throws Error if a tensor is bad.
class Model {
 public:
  Model(DecoderConfig config, Quantisation quantisation)
      : config_(std::move(config)), quantisation_(quantisation) {}
  virtual ~Model() = default;

  const DecoderConfig& config() const { return config_; }
  const Quantisation& quantisation() const { return quantisation_; }

  // Every layer of a synthetic model has the weights of the first, so a loader need ask only for those.
  virtual bool is_synthetic() const = 0;
  virtual Matrix matrix(const Parameter& parameter) const = 0;
  // A norm's weights or a bias, as F16.
  virtual Tensor vector(const Parameter& parameter) const = 0;

 private:
  DecoderConfig config_;
  Quantisation quantisation_;
};

// Weights that keep activations near 1.
std::unique_ptr<Model> make_random_model(const DecoderConfig& config, const Quantisation& quantisation,
                                         uint64_t seed);

// Whether a file of this name in a Hugging Face folder may be read as part of the model.
inline bool is_model_file(const std::string& name) {
  return name.starts_with("model") || name == "config.json";
}

// A Hugging Face folder. Checks its config and every tensor's name, type and shape before reading any.
// Adds to `notes` what the user should know about it.
std::unique_ptr<Model> open_checkpoint(const std::string& folder, const Quantisation& quantisation,
                                       std::vector<std::string>& notes);

}  // namespace kiln::bench
