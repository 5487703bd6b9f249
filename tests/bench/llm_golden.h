// A decoder in plain float64, one token at a time. It shares no arithmetic with Kiln or `kiln llm`.
#pragma once

#include <vector>

#include "bench/data/safetensors.h"
#include "bench/llm/config.h"

namespace kiln::bench {

class GoldenDecoder {
 public:
  using Vector = std::vector<double>;

  // `tensors` has Hugging Face's names. Biases, Q and K norms and an output layer count where they are
  // present.
  GoldenDecoder(DecoderConfig config, Tensors tensors);

  // Appends a token, and gives the logits of the next.
  Vector feed(size_t token);

 private:
  struct Cache {
    std::vector<Vector> keys;
    std::vector<Vector> values;
  };

  Vector linear(const std::string& module, const Vector& x) const;
  Vector norm(const std::string& module, Vector x) const;
  double frequency(size_t pair) const;
  Vector rotated(Vector heads, size_t position) const;
  Vector attend(const Vector& queries, const Cache& cache, size_t window) const;

  DecoderConfig config_;
  Tensors tensors_;
  std::vector<Cache> caches_;
};

}  // namespace kiln::bench
