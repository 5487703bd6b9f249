// A model's weights and an f16 KV cache, in ggml's device memory.
#pragma once

#include <ggml-cpp.h>

#include <map>
#include <string>

#include "bench/llm/model.h"

namespace kiln::bench {

class GgmlModel {
 public:
  struct Cache {
    ggml_tensor* keys;
    ggml_tensor* values;
  };

  GgmlModel(ggml_backend_t backend, const Model& model, size_t capacity);

  const DecoderConfig& config() const { return config_; }
  // Null where the parameter does not exist.
  ggml_tensor* operator[](const Parameter& parameter) const {
    return parameter.exists() ? tensors_.at(parameter.name) : nullptr;
  }
  // The embedding where it is tied; otherwise that is not loaded.
  const Parameter& output() const { return output_; }
  const Cache& cache(uint32_t layer) const { return caches_[layer]; }
  // Null without RoPE scaling.
  ggml_tensor* rope_slowdowns() const { return rope_slowdowns_; }

 private:
  void upload(const Model& model, const std::vector<Parameter>& parameters);

  DecoderConfig config_;
  Parameter output_;
  ggml_context_ptr context_;
  ggml_backend_buffer_ptr memory_;
  std::map<std::string, ggml_tensor*> tensors_;
  std::vector<Cache> caches_;
  ggml_tensor* rope_slowdowns_ = nullptr;
};

}  // namespace kiln::bench
