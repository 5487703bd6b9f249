// shaders/embedding/embedding.comp.
#include <cmath>

#include "dispatchers/error.h"
#include "dispatchers/planners.h"
#include "dispatchers/slices.h"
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

  const OpPlan outline = outline_of("embedding",
                                    {integers("ids", desc.tokens), weights_operand(layout),
                                     output("y", desc.y_type, {desc.tokens, desc.weights.inputs})},
                                    options);
  const auto dispatch = [&](OpPlan& result, Choices&) {
    const pack::BufferRef ids = result.whole(kIds);
    const pack::BufferRef y = result.whole(kY);
    const std::vector<shaders::WeightsPart> windows = weight_windows(layout, result.whole(kWeights), device);
    add_in_slices(desc.tokens, {ids, y}, device, result, [&](const Slice& tokens) {
      for (const shaders::WeightsPart& window : windows) {
        const shaders::Embedding kernel{.workgroup_size = device.workgroup_size(),
                                        .weights = window,
                                        .ids = tokens.of(ids),
                                        .y = tokens.of(y),
                                        .tokens = tokens.count,
                                        .vocabulary = desc.weights.outputs,
                                        .width = desc.weights.inputs,
                                        .y_stride = stride_in_elements(y, desc.y_type),
                                        .scale = desc.scale == 0 ? 1 : desc.scale,
                                        .y_type = desc.y_type};
        result.dispatches.push_back(
            {.call = kernel.call(),
             .workgroups = linear_grid(uint64_t{tokens.count} * layout.chunks, kernel.workgroup_size),
             .bytes = 2 * static_cast<double>(kernel.y.size)});
      }
    });
  };
  return choose_path(outline, {.fastest = KILN_PATH_NOSUBGROUP, .dispatch = dispatch}, device, options);
}

}  // namespace kiln::embedding
