#include "dispatchers/attention/planner.h"

#include <algorithm>
#include <bit>

namespace kiln::attention {
namespace {

constexpr uint32_t kMaxSplits = 256;

// Only a grid too small for the device is split, so scratch is bounded by the device and not by the shape.
uint32_t preferred_splits(const Problem& problem, const TiledKernel& kernel, uint64_t workgroups) {
  const uint32_t keys = problem.visible_keys(kernel.tile_rows);
  if (keys <= kMostUnsplitKeys) return 1;
  const uint32_t tiles = divide_up(keys, kernel.tile_keys);
  const auto splits =
      static_cast<uint32_t>(std::clamp<uint64_t>(kernel.busy_workgroups / workgroups, 1, tiles));
  return divide_up(tiles, divide_up(tiles, splits));
}

void merge_splits(const Problem& problem, const DeviceFacts& device, pack::BufferRef partials,
                  uint32_t splits, OpPlan& plan) {
  const uint32_t rows = problem.desc.batch * problem.desc.queries * problem.desc.heads;
  const uint32_t quads = rows * problem.value_quads();
  const uint32_t size = std::min(device.workgroup_size(), 128u);
  const uint32_t lanes = std::min({std::bit_ceil(splits), device.busy_invocations() / quads, 32u});
  const shaders::AttentionMerge kernel{.workgroup_size = size,
                                       .result = problem.result_part(splits),
                                       .partials = partials,
                                       .rows = rows,
                                       .split_lanes = std::bit_floor(std::max(lanes, 1u))};
  plan.dispatches.push_back({.call = portable_call(kernel, plan.path),
                             .workgroups = {divide_up(quads, size / kernel.split_lanes), 1, 1},
                             .shared_memory = reduce_memory(size)});
}

void dispatch_tiles(const Problem& problem, const DeviceFacts& device, Choices& choices, OpPlan& plan) {
  const kiln_attention_desc& desc = problem.desc;
  const TiledKernel kernel = plan.path == KILN_PATH_COOPMAT
                                 ? tile_coopmat(problem, device, choices)
                                 : tile_portable(problem, device, choices, plan.path);
  const uint32_t row_tiles = divide_up(problem.rows(), kernel.tile_rows);
  const uint64_t workgroups = uint64_t{desc.batch} * desc.kv_heads * row_tiles;
  const uint32_t splits = choices.count("splits", preferred_splits(problem, kernel, workgroups), kMaxSplits);

  pack::BufferRef partials;
  if (splits > 1) {
    partials = plan.reserve_scratch(checked_size(
        "scratch", {desc.batch, desc.queries, desc.heads, splits, problem.value_quads() + 1, 16}));
  }
  plan.dispatches.push_back({.call = kernel.call(problem.result_part(splits), problem.tile_part(partials)),
                             .workgroups = {desc.kv_heads * splits, row_tiles, desc.batch},
                             .shared_memory = kernel.shared_memory});
  if (splits > 1) merge_splits(problem, device, partials, splits, plan);
}

}  // namespace

OpPlan plan(const kiln_attention_desc& desc, const DeviceFacts& device, const kiln_plan_options& options) {
  const Problem problem(desc);
  const auto drawback = [&](kiln_path path) -> std::string {
    const bool rounds =
        path == KILN_PATH_COOPMAT && (desc.k_type == KILN_TYPE_F32 || desc.v_type == KILN_TYPE_F32);
    return rounds ? "matrix units would round the f32 keys and values to f16" : "";
  };
  const auto dispatch = [&](OpPlan& result, Choices& choices) {
    dispatch_tiles(problem, device, choices, result);
  };
  return choose_path(problem.outline, {drawback, dispatch}, device, options);
}

}  // namespace kiln::attention
