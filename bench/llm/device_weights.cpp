#include "bench/llm/device_weights.h"

#include <algorithm>
#include <future>

#include "bench/support/error.h"

namespace kiln::bench {
namespace {

using Bytes = std::vector<uint8_t>;

struct PackedProjection {
  kiln_weight_format format{};
  Bytes weights, bias, gamma;
};

struct PackedLayer {
  PackedProjection qkv, attention_output, gate_up, down;
  Bytes query_gamma, key_gamma;
};

// Host bytes, and the view that will hold them.
struct Placement {
  kiln_view* view;
  const Bytes* bytes;
};
using Placements = std::vector<Placement>;

void append_vector(const Model& model, const Parameter& parameter, Bytes& bytes) {
  if (!parameter.exists()) return;
  const Tensor values = model.vector(parameter);
  bytes.insert(bytes.end(), values.bytes().begin(), values.bytes().end());
}

kiln_weight_source source_of(const Matrix& matrix, const Quantisation& quantisation) {
  const Conv1x1Spec spec = quantisation.spec_for(matrix.values.shape());
  return {.encoding = spec.is_dense() ? KILN_WEIGHTS_DENSE : KILN_WEIGHTS_CODES,
          .outputs = spec.n,
          .inputs = spec.k,
          .bits = spec.is_dense() ? 0 : spec.bits,
          .group = spec.is_dense() ? 0 : spec.group,
          .values = array_of(matrix.values),
          .scales = array_of(matrix.scales)};
}

PackedProjection pack(const Model& model, const std::vector<Linear>& stack, const Parameter& norm) {
  PackedProjection packed;
  append_vector(model, norm, packed.gamma);
  std::vector<Matrix> matrices;
  std::vector<kiln_weight_source> sources;
  for (const Linear& linear : stack) {
    append_vector(model, linear.bias, packed.bias);
    if (!linear.weight.exists()) return packed;
    sources.push_back(source_of(matrices.emplace_back(model.matrix(linear.weight)), model.quantisation()));
  }
  size_t size = 0;
  check(kiln_weights_measure_stack(sources.data(), sources.size(), &packed.format, &size));
  packed.weights.resize(size);
  check(kiln_weights_pack_stack(sources.data(), sources.size(), packed.weights.data(), size));
  return packed;
}

std::future<PackedProjection> start_packing(bool in_parallel, const Model& model,
                                            const std::vector<Linear>& stack, const Parameter& norm = {}) {
  return std::async(in_parallel ? std::launch::async : std::launch::deferred, pack, std::cref(model), stack,
                    norm);
}

PackedLayer pack_layer(const Model& model, uint32_t index) {
  const LayerParameters layer = layer_parameters(model.config(), index);
  // Floats from a file stay as large as they were, so they wait their turn.
  const bool in_parallel = model.is_synthetic() || !model.quantisation().is_dense();
  auto qkv = start_packing(in_parallel, model, {layer.query, layer.key, layer.value}, layer.attention_norm);
  auto attention_output = start_packing(in_parallel, model, {layer.attention_output});
  auto gate_up = start_packing(in_parallel, model, {layer.gate, layer.up}, layer.ffn_norm);
  auto down = start_packing(in_parallel, model, {layer.down});
  PackedLayer packed = {qkv.get(), attention_output.get(), gate_up.get(), down.get()};
  append_vector(model, layer.query_norm, packed.query_gamma);
  append_vector(model, layer.key_norm, packed.key_gamma);
  return packed;
}

void place(Projection& target, const PackedProjection& packed, Placements& placements) {
  target.format = packed.format;
  placements.insert(
      placements.end(),
      {{&target.gamma, &packed.gamma}, {&target.weights, &packed.weights}, {&target.bias, &packed.bias}});
}

void place(LayerWeights& target, const PackedLayer& packed, Placements& placements) {
  place(target.qkv, packed.qkv, placements);
  placements.insert(placements.end(),
                    {{&target.query_gamma, &packed.query_gamma}, {&target.key_gamma, &packed.key_gamma}});
  place(target.attention_output, packed.attention_output, placements);
  place(target.gate_up, packed.gate_up, placements);
  place(target.down, packed.down, placements);
}

// Gives each target room for weights like `packed`.
template <class Target, class Packed>
void allocate(Arena& arena, std::span<Target> targets, const Packed& packed) {
  Placements placements;
  for (Target& target : targets) place(target, packed, placements);
  std::vector<Arena::Request> requests;
  requests.reserve(placements.size());
  for (const auto& [view, bytes] : placements) requests.push_back({view, bytes->size()});
  arena.allocate(requests);
}

template <class Target, class Packed>
void upload(Target& target, const Packed& packed) {
  Placements placements;
  place(target, packed, placements);
  for (const auto& [view, bytes] : placements) write_view(*view, *bytes);
}

void load_projection(Arena& arena, Projection& target, const PackedProjection& packed) {
  allocate(arena, std::span(&target, 1), packed);
  upload(target, packed);
}

// Planning would say the same, but only after everything had been loaded.
void require_bindable(const kiln_device_info& device, const Model& model) {
  for (const auto& [name, shape] : all_parameters(model.config())) {
    const size_t least = element_count(shape) * model.quantisation().bits / 8;
    if (least <= device.max_tensor_size) continue;
    throw Error(Outcome::kUnsupported,
                fmt::format("{} takes at least {} bytes, and this device binds at most {} at a time", name,
                            least, device.max_tensor_size));
  }
}

void load_layers(DeviceWeights& weights, const Model& model, const std::function<void(uint32_t)>& on_layer) {
  weights.layers.resize(model.config().layers);
  PackedLayer packed;
  for (uint32_t index = 0; index < weights.layers.size(); ++index) {
    if (on_layer) on_layer(index);
    if (index == 0 || !model.is_synthetic()) {
      packed = {};
      packed = pack_layer(model, index);
    }
    if (index == 0) allocate(weights.arena, std::span(weights.layers), packed);
    upload(weights.layers[index], packed);
  }
}

}  // namespace

DeviceWeights load_weights(kiln_context* context, const Model& model,
                           const std::function<void(uint32_t)>& on_layer) {
  require_bindable(*kiln_context_device(context), model);
  DeviceWeights weights = {Arena(context), model.config()};
  const OuterParameters outer = outer_parameters(model.config());
  // These are a file's largest tensors, so nothing else is held while they load.
  auto embedding = start_packing(model.is_synthetic(), model, {{outer.embedding}});
  auto output = start_packing(model.is_synthetic(), model, {{outer.output}}, outer.norm);
  load_layers(weights, model, on_layer);
  load_projection(weights.arena, weights.embedding, embedding.get());
  load_projection(weights.arena, weights.output, output.get());
  if (model.config().is_tied) {
    weights.output.format = weights.embedding.format;
    weights.output.weights = weights.embedding.weights;
  }
  return weights;
}

}  // namespace kiln::bench
