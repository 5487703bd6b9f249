#include "dispatchers/conv1x1/planner.h"

#include <algorithm>

#include "dispatchers/weights/part.h"

namespace kiln::conv1x1 {
namespace {

void dispatch_path(const Problem& problem, const DeviceFacts& device, Choices& choices, OpPlan& plan) {
  (plan.path == KILN_PATH_COOPMAT ? dispatch_coopmat : dispatch_portable)(problem, device, choices, plan);
}

// No window of the weights holds both a gate's outputs and the up projection's, so their sums meet in
// scratch.
void dispatch_halves_apart(const Problem& problem, const DeviceFacts& device, Choices& choices,
                           OpPlan& plan) {
  Problem sums = problem;
  sums.desc.gated = false;
  sums.desc.activation = KILN_ACTIVATION_NONE;
  sums.desc.bias_type = sums.desc.residual_type = KILN_TYPE_NONE;
  sums.ranges[kBias] = sums.ranges[kResidual] = {};
  sums.desc.y_type = KILN_TYPE_F32;
  sums.desc.y_layout = KILN_LAYOUT_ROWS;
  sums.ranges[kY] = plan.reserve_scratch(problem.rows(), sums.outputs() * sizeof(float));
  dispatch_path(sums, device, choices, plan);
  dispatch_finish(problem, {.partials = sums.ranges[kY], .splits = 1, .stacked = true}, device, plan);
}

}  // namespace

void dispatch_product(const Problem& problem, const Product& product, const DeviceFacts& device,
                      OpPlan& plan) {
  constexpr uint32_t kTilePairs = kTileOutputs / 2;
  for (const shaders::WeightsPart& window :
       weight_windows(problem.layout, problem.ranges[kWeights], device)) {
    const uint32_t first = window.first_tile * kTilePairs / product.workgroup_pairs;
    const uint32_t end =
        divide_up((window.first_tile + window.weight_tiles) * kTilePairs, product.workgroup_pairs);
    const auto [across_rows, across_outputs, across_depth] = product.workgroups;
    plan.dispatches.push_back(
        {.call = product.call(window),
         .workgroups = {across_rows, std::min(end, across_outputs) - first, across_depth},
         .shared_memory = product.shared_memory,
         .operations =
             2.0 * problem.rows() * problem.desc.weights.inputs * window.weight_tiles * kTileOutputs,
         .first_workgroups = {0, first, 0}});
  }
}

void dispatch_finish(const Problem& problem, shaders::Conv1x1Finish kernel, const DeviceFacts& device,
                     OpPlan& plan) {
  kernel.workgroup_size = device.workgroup_size();
  kernel.epilogue = problem.epilogue_part();
  const uint64_t items = uint64_t{problem.rows()} * divide_up(problem.outputs(), 4) * 2;
  plan.dispatches.push_back({kernel.call(), linear_grid(items, kernel.workgroup_size)});
}

OpPlan plan(const kiln_conv1x1_desc& desc, const DeviceFacts& device, const kiln_plan_options& options) {
  Problem problem(desc);
  const OpPlan outline = problem.outline(options);
  outline.fill(problem.ranges);
  const auto& ranges = problem.ranges;
  const char* drawback =
      desc.weights.bits == 32 ? "matrix units would round the f32 weights to f16" : nullptr;
  const auto dispatch = [&](OpPlan& result, Choices& choices) {
    const bool parts_halves =
        desc.gated && weight_windows(problem.layout, ranges[kWeights], device).size() > 1;
    add_in_slices(problem.items(), {ranges[kX], ranges[kResidual], ranges[kY], ranges[kY2], ranges[kY3]},
                  device, result, [&](const Slice& slice) {
                    (parts_halves ? dispatch_halves_apart : dispatch_path)(problem.of_items(slice), device,
                                                                           choices, result);
                  });
  };
  return choose_path(outline, {.matrix_drawback = drawback, .dispatch = dispatch}, device, options);
}

}  // namespace kiln::conv1x1
