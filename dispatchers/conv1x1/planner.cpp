#include "dispatchers/conv1x1/planner.h"

namespace kiln::conv1x1 {

OpPlan plan(const kiln_conv1x1_desc& desc, const DeviceFacts& device, const kiln_plan_options& options) {
  const Problem problem(desc);
  const auto drawback = [&](kiln_path path) -> std::string {
    if (path != KILN_PATH_COOPMAT) return {};
    if (desc.weights.bits == 32) return "matrix units would round the f32 weights to f16";
    return {};
  };
  const auto dispatch = [&](OpPlan& result, Choices& choices) {
    (result.path == KILN_PATH_COOPMAT ? dispatch_coopmat : dispatch_portable)(problem, device, choices,
                                                                              result);
  };
  return choose_path(problem.outline, {drawback, dispatch}, device, options);
}

}  // namespace kiln::conv1x1
