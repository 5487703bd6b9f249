// shaders/embedding/embedding.comp.
#include <cmath>

#include "dispatchers/error.h"
#include "dispatchers/planners.h"
#include "dispatchers/weights/part.h"

namespace kiln::embedding {
namespace {

enum OperandIndex : uint8_t { kIds, kWeights, kY };

}  // namespace

OpPlan plan(const kiln_embedding_desc& desc, const DeviceFacts& device, const kiln_plan_options& options) {
  const WeightLayout layout(desc.weights);
  require_dimension("ids: tokens", desc.tokens);
  require_float_type("y_type", desc.y_type);
  require(std::isfinite(desc.scale), "scale must be finite, not {}", desc.scale);

  const OpPlan outline =
      outline_of("embedding", {input("ids", KILN_TYPE_F32, {desc.tokens}),
                               {"weights", layout.size},
                               output("y", desc.y_type, {desc.tokens, desc.weights.inputs})});
  const auto dispatch = [&](OpPlan& result, Choices&) {
    const shaders::Embedding kernel{.workgroup_size = device.workgroup_size(),
                                    .weights = weights_part(layout, result.whole(kWeights)),
                                    .ids = result.whole(kIds),
                                    .y = result.whole(kY),
                                    .tokens = desc.tokens,
                                    .vocabulary = desc.weights.outputs,
                                    .width = desc.weights.inputs,
                                    .scale = desc.scale == 0 ? 1 : desc.scale,
                                    .y_type = desc.y_type};
    result.dispatches.push_back(
        {kernel.call(), linear_grid(uint64_t{desc.tokens} * layout.chunks, kernel.workgroup_size)});
  };
  return choose_path(outline, {.fastest = KILN_PATH_NOSUBGROUP, .dispatch = dispatch}, device, options);
}

}  // namespace kiln::embedding
