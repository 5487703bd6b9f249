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

// A tile and its kernel's arguments.
struct Product {
  CoopmatTile tile;
  shaders::FragmentPart fragment;
  shaders::ProductPart part;

  uint32_t subgroup_rows() const { return tile.blocks * fragment.fragment_rows; }
  uint32_t subgroup_pairs() const { return tile.fragments * fragment.fragment_outputs / 2; }
  uint32_t stage_chunks() const { return tile.steps * step_chunks(fragment); }
};

void multiply_few_rows(const Problem& problem, const DeviceFacts& device, const Product& product,
                       OpPlan& plan) {
  const CoopmatTile& tile = product.tile;
  const uint32_t block_memory =
      tile.subgroups * product.fragment.fragment_rows * (product.subgroup_pairs() + 2) * 8;
  uint32_t round_blocks = std::clamp(device.shared_memory / 2 / block_memory, 1u, tile.blocks);
  while (tile.blocks % round_blocks != 0) --round_blocks;

  const shaders::Conv1x1FewRows kernel{.workgroup_size = tile.subgroups * product.fragment.lanes,
                                       .weights = problem.weights_part(),
                                       .epilogue = problem.epilogue_part(),
                                       .fragment = product.fragment,
                                       .product = product.part,
                                       .round_blocks = round_blocks};
  plan.dispatches.push_back({.call = kernel.call(),
                             .workgroups = {divide_up(problem.rows(), product.subgroup_rows()),
                                            divide_up(problem.stored_pairs(), product.subgroup_pairs()), 1},
                             .shared_memory = round_blocks * block_memory});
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

void multiply_many_rows(const Problem& problem, const DeviceFacts& device, const Product& product,
                        OpPlan& plan) {
  const CoopmatTile& tile = product.tile;
  const uint32_t stages = divide_up(problem.layout.chunks, product.stage_chunks());
  const uint32_t split_stages = divide_up(stages, tile.splits);
  const uint32_t splits = divide_up(stages, split_stages);  // None is empty.
  const uint64_t slice_size = uint64_t{problem.rows()} * round_up(problem.outputs(), 2) * sizeof(float);

  const shaders::Conv1x1ManyRows kernel{
      .workgroup_size = tile.subgroups * tile.row_subgroups * product.fragment.lanes,
      .weights = problem.weights_part(),
      .epilogue = problem.epilogue_part(),
      .fragment = product.fragment,
      .product = product.part,
      .partials = splits > 1 ? plan.reserve_scratch(splits * slice_size) : pack::BufferRef{},
      .split_stages = split_stages,
      .output_subgroups = tile.subgroups,
      .split = splits > 1};
  const uint32_t tile_rows = tile.row_subgroups * product.subgroup_rows();
  plan.dispatches.push_back(
      {.call = kernel.call(),
       .workgroups = {divide_up(problem.rows(), tile_rows),
                      divide_up(problem.stored_pairs(), tile.subgroups * product.subgroup_pairs()), splits},
       .shared_memory = 2 * stage_memory(tile_rows, product.stage_chunks() * 2)});
  if (kernel.split) add_slices(problem, device, kernel.partials, splits, plan);
}

}  // namespace

void dispatch_coopmat(const Problem& problem, const DeviceFacts& device, Choices& choices, OpPlan& plan) {
  const shaders::FragmentPart& fragment = choose_fragment(device);
  Product product{.tile = choose_coopmat_tile(problem, fragment, device, choices), .fragment = fragment};
  product.part = {.x = plan.whole(kX),
                  .fragments = product.tile.fragments,
                  .blocks = product.tile.blocks,
                  .steps = product.tile.steps,
                  .ragged_depth = problem.layout.chunks % product.stage_chunks() != 0};
  if (!problem.x_is_prepared()) prepare_input(problem, device, product.part, plan);
  (product.tile.staged ? multiply_many_rows : multiply_few_rows)(problem, device, product, plan);
}

}  // namespace kiln::conv1x1
