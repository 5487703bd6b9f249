#include "dispatchers/attention/planner.h"

#include "dispatchers/attention/appending.h"
#include "dispatchers/attention/splits.h"

namespace kiln::attention {
namespace {

void dispatch_tiles(const Problem& problem, const DeviceFacts& device, Choices& choices, OpPlan& plan) {
  const kiln_attention_desc& desc = problem.desc;
  const TiledKernel kernel = plan.path == KILN_PATH_COOPMAT
                                 ? tile_coopmat(problem, device, choices)
                                 : tile_portable(problem, device, choices, plan.path);
  const uint32_t row_tiles = divide_up(problem.rows(), kernel.tile_rows);
  const uint64_t tiles = uint64_t{desc.batch} * desc.kv_heads * row_tiles;
  const auto [splits, merges, joined_splits] = choose_splitting(problem, kernel, tiles, device, choices);

  SharedParts parts = {.heads = problem.heads_part(),
                       .result = problem.result_part(splits, joined_splits),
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
  if (splits > 1 && !merges) dispatch_merge(problem, parts.tile.partials, splits, device, plan);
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
