// A model's weights, packed and on the device.
#pragma once

#include <functional>

#include "bench/llm/arena.h"
#include "bench/llm/model.h"

namespace kiln::bench {

// What one conv1x1 call reads. The bias and the norm's gamma are f16, and may be absent.
struct Projection {
  kiln_weight_format format{};
  kiln_view weights{};
  kiln_view bias{};
  kiln_view gamma{};
};

struct LayerWeights {
  Projection qkv, attention_output, gate_up, down;
  kiln_view query_gamma{};
  kiln_view key_gamma{};
};

struct DeviceWeights {
  Arena arena;
  DecoderConfig config;
  Projection embedding = {};
  std::vector<LayerWeights> layers = {};
  Projection output = {};
};

// Tells `on_layer` of each layer as it starts.
DeviceWeights load_weights(kiln_context* context, const Model& model,
                           const std::function<void(uint32_t)>& on_layer = {});

}  // namespace kiln::bench
