#include "bench/peers/ggml_model.h"

#include <algorithm>

#include "bench/llm/rope_tables.h"
#include "bench/ops/conv1x1/encode.h"
#include "bench/peers/ggml_support.h"

namespace kiln::bench {
namespace {

ggml_type matrix_type(const Quantisation& quantisation, const Shape& shape) {
  if (quantisation.is_dense()) return quantisation.bits == 16 ? GGML_TYPE_F16 : GGML_TYPE_F32;
  return ggml_type_of(ggml_encoding_of(quantisation.bits, quantisation.group, shape[1]));
}

Tensor contents_of(const Model& model, const Parameter& parameter) {
  if (parameter.shape.size() == 1) return model.vector(parameter).converted(ElementType::kF32);
  const Matrix matrix = model.matrix(parameter);
  const Quantisation& quantisation = model.quantisation();
  if (quantisation.is_dense()) return matrix.values;
  return encode_gguf(ggml_encoding_of(quantisation.bits, quantisation.group, parameter.shape[1]),
                     matrix.values, matrix.scales, nullptr);
}

}  // namespace

GgmlModel::GgmlModel(ggml_backend_t backend, const Model& model, size_t capacity) : config_(model.config()) {
  check_ggml(std::ranges::all_of(config_.windows, [](uint32_t window) { return window == 0; }),
             "sliding windows are not compared");
  const OuterParameters outer = outer_parameters(config_);
  output_ = config_.is_tied ? outer.embedding : outer.output;
  std::vector<Parameter> parameters = all_parameters(config_);
  std::erase_if(parameters,
                [&](const Parameter& each) { return !config_.is_tied && each.name == kEmbeddingName; });

  context_ = make_ggml_context(parameters.size() + size_t{2} * config_.layers + 1);
  for (const auto& [name, shape] : parameters) {
    const std::vector<int64_t> extents(shape.rbegin(), shape.rend());
    const ggml_type type = shape.size() == 1 ? GGML_TYPE_F32 : matrix_type(model.quantisation(), shape);
    tensors_[name] = ggml_new_tensor(context_.get(), type, static_cast<int>(extents.size()), extents.data());
  }
  const auto new_cache = [&] {
    return ggml_new_tensor_2d(context_.get(), GGML_TYPE_F16, config_.kv_width(),
                              static_cast<int64_t>(capacity));
  };
  for (uint32_t layer = 0; layer < config_.layers; ++layer) caches_.push_back({new_cache(), new_cache()});
  if (config_.rope_scaling != RopeScaling{})
    rope_slowdowns_ = ggml_new_tensor_1d(context_.get(), GGML_TYPE_F32, config_.head_size / 2);

  memory_ = allocate_ggml_tensors(context_.get(), backend);
  ggml_backend_buffer_set_usage(memory_.get(), GGML_BACKEND_BUFFER_USAGE_WEIGHTS);
  upload(model, parameters);
  if (rope_slowdowns_ != nullptr) {
    const std::vector<double> slowdowns = bench::rope_slowdowns(config_);
    set_ggml_tensor(rope_slowdowns_, std::vector<float>(slowdowns.begin(), slowdowns.end()));
  }
}

void GgmlModel::upload(const Model& model, const std::vector<Parameter>& parameters) {
  // By the part of a name that follows the layer's number. The first layer comes first.
  std::map<std::string, ggml_tensor*> first_layer;
  for (const Parameter& parameter : parameters) {
    ggml_tensor* tensor = tensors_.at(parameter.name);
    const size_t number = parameter.name.find_first_of("0123456789");
    if (model.is_synthetic() && number != std::string::npos) {
      const auto [first, is_new] =
          first_layer.emplace(parameter.name.substr(parameter.name.find('.', number)), tensor);
      if (!is_new) {
        ggml_backend_tensor_copy(first->second, tensor);
        continue;
      }
    }
    set_ggml_tensor(tensor, contents_of(model, parameter).bytes());
  }
}

}  // namespace kiln::bench
