#include "dispatchers/attention/splits.h"

#include <algorithm>
#include <bit>

#include "dispatchers/error.h"

namespace kiln::attention {
namespace {

constexpr uint32_t kMaxSplits = 256;
constexpr uint32_t kMostJoinedSplits = 16;

// Times, in turns: a turn is one tile of keys in one workgroup.
constexpr double kMergeTurns = 2;
// Rows of partial results that a compute unit writes and reads back in a turn.
constexpr double kTurnRows = 16;
// Turns that fewer splits may take so as to merge themselves: on an idle device, and on a busy one.
constexpr uint32_t kMostIdleTurns = 2;
constexpr uint32_t kMostBusyTurns = 8;

// Only a grid too small for the device is split, so scratch is bounded by the device and not by the shape.
uint32_t fastest_splits(uint32_t turns, uint32_t tile_rows, uint64_t tiles, const TiledKernel& kernel,
                        const DeviceFacts& device) {
  const double split_cost = static_cast<double>(tiles) * tile_rows / (kTurnRows * device.units());
  const auto most = std::min<uint64_t>({kernel.busy_workgroups / tiles, turns, kMaxSplits});
  uint32_t best = 1;
  double best_time = turns;
  for (uint32_t splits = 2; splits <= most; ++splits) {
    const double time = divide_up(turns, splits) + kMergeTurns + splits * split_cost;
    if (time >= best_time) continue;
    best = splits;
    best_time = time;
  }
  return best;
}

}  // namespace

Splitting choose_splitting(const Problem& problem, const TiledKernel& kernel, uint64_t tiles,
                           uint32_t windows, const DeviceFacts& device, Choices& choices) {
  const uint32_t keys = problem.visible_keys(kernel.tile_rows);
  const uint32_t turns = divide_up(keys, kernel.tile_keys);
  const uint32_t tile_rows = std::min(problem.rows(), kernel.tile_rows);
  uint32_t splits = keys <= kMostUnsplitKeys ? 1 : fastest_splits(turns, tile_rows, tiles, kernel, device);
  const uint64_t in_reach = device.reach() / (problem.tensor_rows() * problem.partial_size()) / windows;
  splits = static_cast<uint32_t>(std::min<uint64_t>(splits, in_reach));

  const bool can_merge = kernel.can_merge && windows == 1 && tiles <= kCounterCount;
  const uint32_t most_merged = can_merge
                                   ? device.profile().merged_quads /
                                         divide_up(tile_rows * problem.value_quads(), kernel.workgroup_size)
                                   : 0;
  const bool stays_busy = tiles * most_merged * 4 >= uint64_t{3} * device.units();
  if (turns <= most_merged * (stays_busy ? kMostBusyTurns : kMostIdleTurns))
    splits = std::min(splits, most_merged);

  Splitting splitting = {.splits = choices.count("splits", splits, kMaxSplits)};
  if (!kernel.can_merge) return splitting;
  splitting.merges_itself =
      choices.flag("merges_itself", splitting.splits > 1 && splitting.splits <= most_merged);
  if (!splitting.merges_itself) return splitting;
  require_support(can_merge && splitting.splits > 1, "this kernel cannot merge these splits itself");
  splitting.joined_splits = std::min(std::bit_ceil(splitting.splits), kMostJoinedSplits);
  return splitting;
}

void dispatch_merge(const Problem& problem, pack::BufferRef partials, uint32_t splits,
                    const DeviceFacts& device, OpPlan& plan) {
  const auto rows = static_cast<uint32_t>(problem.tensor_rows());
  const uint32_t quads = rows * problem.value_quads();
  const uint32_t size = std::min(device.workgroup_size(), 128u);
  const uint32_t lanes =
      std::bit_floor(std::clamp(device.busy_invocations() / quads, 1u, std::min(std::bit_ceil(splits), 32u)));
  const uint32_t joined = std::min(std::bit_ceil(divide_up(splits, lanes)), kMostJoinedSplits / 2);
  const shaders::AttentionMerge kernel{.workgroup_size = size,
                                       .heads = problem.heads_part(),
                                       .result = problem.result_part(splits, joined),
                                       .partials = partials,
                                       .rows = rows,
                                       .split_lanes = lanes};
  plan.dispatches.push_back(
      {portable_call(kernel, plan.path), linear_grid(quads, size / lanes), reduce_memory(size)});
}

}  // namespace kiln::attention
