// The coopmat path: prepare x if need be, multiply, and add up the slices of a split depth.
#include <algorithm>
#include <bit>

#include "dispatchers/conv1x1/coopmat_tile.h"
#include "dispatchers/conv1x1/planner.h"
#include "dispatchers/error.h"

namespace kiln::conv1x1 {
namespace {

// The deepest shape, and of those the one with fewest rows, which wastes least on a short x.
const shaders::FragmentPart& choose_fragment(const DeviceFacts& device) {
  const shaders::FragmentPart* best = nullptr;
  const auto merit = [](const shaders::FragmentPart& fragment) {
    return std::pair(fragment.fragment_depth * fragment.fragment_outputs, ~fragment.fragment_rows);
  };
  for (const FragmentLayout& layout : device.fragments) {
    if (layout.conv1x1 && (best == nullptr || merit(*layout.conv1x1) > merit(*best))) best = &*layout.conv1x1;
  }
  if (best == nullptr)
    throw Error(KILN_UNSUPPORTED, "no matrix layout of the device's takes decoded weights");
  return *best;
}

void prepare_input(const Problem& problem, const DeviceFacts& device, shaders::ProductPart& product,
                   OpPlan& plan) {
  product.x = plan.reserve_scratch(uint64_t{problem.rows()} * problem.layout.chunks * kChunkInputs * 2);
  product.scaled_rows = problem.desc.x_type == KILN_TYPE_F32;
  if (product.scaled_rows)
    product.row_scales = plan.reserve_scratch(uint64_t{problem.rows()} * sizeof(float));

  const uint32_t size = device.workgroup_size();
  const shaders::Conv1x1Prepare kernel{.workgroup_size = size,
                                       .input = problem.input_part(),
                                       .prepared = product.x,
                                       .row_scales = product.row_scales,
                                       .rows = problem.rows(),
                                       .lanes = std::min(std::bit_floor(problem.layout.chunks * 2), size)};
  plan.dispatches.push_back({.call = kernel.call(),
                             .workgroups = {divide_up(problem.rows(), size / kernel.lanes), 1, 1},
                             .shared_memory = reduce_memory(size)});
}

void multiply_few_rows(const Problem& problem, const DeviceFacts& device, const Tiling& tiling,
                       const shaders::ProductPart& product, OpPlan& plan) {
  // Half the shared memory leaves room for a second workgroup.
  uint32_t round_blocks =
      std::clamp(device.shared_memory / 2 / tiling.least_shared_memory(), 1u, tiling.tile.blocks);
  while (tiling.tile.blocks % round_blocks != 0) --round_blocks;

  const shaders::Conv1x1FewRows kernel{.workgroup_size = tiling.workgroup_size(),
                                       .weights = problem.weights_part(),
                                       .epilogue = problem.epilogue_part(),
                                       .fragment = tiling.fragment,
                                       .product = product,
                                       .round_blocks = round_blocks};
  plan.dispatches.push_back({kernel.call(), tiling.workgroups, round_blocks * tiling.least_shared_memory()});
}

void add_slices(const Problem& problem, const DeviceFacts& device, pack::BufferRef partials, uint32_t splits,
                OpPlan& plan) {
  const shaders::Conv1x1Finish kernel{.workgroup_size = device.workgroup_size(),
                                      .epilogue = problem.epilogue_part(),
                                      .partials = partials,
                                      .splits = splits};
  const uint64_t items = uint64_t{problem.rows()} * divide_up(problem.outputs(), 4) * 2;
  plan.dispatches.push_back(
      {.call = kernel.call(),
       .workgroups = {static_cast<uint32_t>(divide_up(items, kernel.workgroup_size)), 1, 1}});
}

void multiply_many_rows(const Problem& problem, const DeviceFacts& device, const Tiling& tiling,
                        const shaders::ProductPart& product, OpPlan& plan) {
  const uint32_t splits = tiling.workgroups[2];
  const uint64_t slice_size = uint64_t{problem.rows()} * round_up(problem.outputs(), 2) * sizeof(float);
  const shaders::Conv1x1ManyRows kernel{
      .workgroup_size = tiling.workgroup_size(),
      .weights = problem.weights_part(),
      .epilogue = problem.epilogue_part(),
      .fragment = tiling.fragment,
      .product = product,
      .partials = splits > 1 ? plan.reserve_scratch(splits * slice_size) : pack::BufferRef{},
      .split_stages = tiling.split_stages,
      .split = splits > 1};
  plan.dispatches.push_back({kernel.call(), tiling.workgroups, tiling.least_shared_memory()});
  if (kernel.split) add_slices(problem, device, kernel.partials, splits, plan);
}

}  // namespace

void dispatch_coopmat(const Problem& problem, const DeviceFacts& device, Choices& choices, OpPlan& plan) {
  const Tiling tiling = choose_tiling(problem, choose_fragment(device), device, choices);
  shaders::ProductPart product = {.x = plan.whole(kX),
                                  .fragments = tiling.tile.fragments,
                                  .blocks = tiling.tile.blocks,
                                  .steps = tiling.tile.steps,
                                  .ragged_depth = problem.layout.chunks % tiling.stage_chunks() != 0};
  if (!problem.x_is_prepared()) prepare_input(problem, device, product, plan);
  (tiling.tile.staged ? multiply_many_rows : multiply_few_rows)(problem, device, tiling, product, plan);
}

}  // namespace kiln::conv1x1
