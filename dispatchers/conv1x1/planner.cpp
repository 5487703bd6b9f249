#include "dispatchers/conv1x1/planner.h"

namespace kiln::conv1x1 {

OpPlan plan(const kiln_conv1x1_desc& desc, const DeviceFacts& device, const kiln_plan_options& options) {
  const Problem problem(desc);
  const char* drawback =
      desc.weights.bits == 32 ? "matrix units would round the f32 weights to f16" : nullptr;
  const auto dispatch = [&](OpPlan& result, Choices& choices) {
    (result.path == KILN_PATH_COOPMAT ? dispatch_coopmat : dispatch_portable)(problem, device, choices,
                                                                              result);
  };
  return choose_path(problem.outline, {.matrix_drawback = drawback, .dispatch = dispatch}, device, options);
}

}  // namespace kiln::conv1x1
