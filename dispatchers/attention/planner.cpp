#include "dispatchers/attention/planner.h"

#include <algorithm>
#include <bit>

#include "dispatchers/attention/appending.h"
#include "dispatchers/error.h"

namespace kiln::attention {
namespace {

constexpr uint32_t kMaxSplits = 256;
// Splits that an invocation loads at a time.
constexpr uint32_t kMostJoinedSplits = 8;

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
  const uint32_t lanes =
      std::bit_floor(std::clamp(device.busy_invocations() / quads, 1u, std::min(std::bit_ceil(splits), 32u)));
  const uint32_t joined = std::min(std::bit_ceil(divide_up(splits, lanes)), kMostJoinedSplits);
  const shaders::AttentionMerge kernel{.workgroup_size = size,
                                       .heads = problem.heads_part(),
                                       .result = problem.result_part(splits, joined),
                                       .partials = partials,
                                       .rows = rows,
                                       .split_lanes = lanes};
  plan.dispatches.push_back(
      {portable_call(kernel, plan.path), linear_grid(quads, size / lanes), reduce_memory(size)});
}

// Whether the last split of each tile joins them all, which saves a dispatch while there is little to join.
bool merges_itself(const Problem& problem, const TiledKernel& kernel, uint64_t tiles, uint32_t splits,
                   const DeviceFacts& device, Choices& choices) {
  const bool is_possible = splits > 1 && tiles <= kCounterCount && device.profile().merged_quads != 0;
  const uint32_t turns =
      divide_up(std::min(problem.rows(), kernel.tile_rows) * problem.value_quads(), kernel.workgroup_size);
  const bool merges =
      choices.flag("merges_itself", is_possible && turns * round_up(splits, kMostJoinedSplits) <=
                                                       device.profile().merged_quads);
  require_support(is_possible || !merges, "this kernel cannot merge these splits itself");
  return merges;
}

void dispatch_tiles(const Problem& problem, const DeviceFacts& device, Choices& choices, OpPlan& plan) {
  const kiln_attention_desc& desc = problem.desc;
  const TiledKernel kernel = plan.path == KILN_PATH_COOPMAT
                                 ? tile_coopmat(problem, device, choices)
                                 : tile_portable(problem, device, choices, plan.path);
  const uint32_t row_tiles = divide_up(problem.rows(), kernel.tile_rows);
  const uint64_t workgroups = uint64_t{desc.batch} * desc.kv_heads * row_tiles;
  const uint32_t splits = choices.count("splits", preferred_splits(problem, kernel, workgroups), kMaxSplits);

  const bool merges = merges_itself(problem, kernel, workgroups, splits, device, choices);

  SharedParts parts = {.heads = problem.heads_part(),
                       .result = problem.result_part(splits, merges ? kMostJoinedSplits : 1),
                       .cache = problem.cache_part(),
                       .tile = problem.tile_part()};
  const uint32_t appending_memory = arrange_appending(problem, kernel, device, choices, parts, plan);
  parts.tile.split = splits > 1;
  parts.tile.merges = merges;
  if (merges) parts.tile.counters = kCounters;
  if (splits > 1) {
    parts.tile.partials = plan.reserve_scratch(checked_size(
        "scratch", {desc.batch, desc.queries, desc.heads, splits, problem.value_quads() + 1, 16}));
  }
  plan.dispatches.push_back({kernel.call(parts),
                             {desc.kv_heads * splits, row_tiles, desc.batch},
                             kernel.shared_memory + appending_memory});
  if (splits > 1 && !merges) merge_splits(problem, device, parts.tile.partials, splits, plan);
}

}  // namespace

OpPlan plan(const kiln_attention_desc& desc, const DeviceFacts& device, const kiln_plan_options& options) {
  const Problem problem(desc);
  const bool rounds = desc.k_type == KILN_TYPE_F32 || desc.v_type == KILN_TYPE_F32;
  const char* drawback = rounds ? "matrix units would round the f32 keys and values to f16" : nullptr;
  const auto dispatch = [&](OpPlan& result, Choices& choices) {
    dispatch_tiles(problem, device, choices, result);
  };
  return choose_path(problem.outline, {.matrix_drawback = drawback, .dispatch = dispatch}, device, options);
}

}  // namespace kiln::attention
