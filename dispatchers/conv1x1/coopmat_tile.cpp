#include "dispatchers/conv1x1/coopmat_tile.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <optional>

#include "dispatchers/error.h"

namespace kiln::conv1x1 {
namespace {

constexpr uint32_t kMostRegisters = 255;
// Words of weights in flight, past which a second step no longer pays for its registers.
constexpr uint32_t kMostWeightWords = 32;
// The most that shaders/common/unroll.h unrolls.
constexpr uint32_t kMostBlocks = 16;

bool may_be_resident(const Problem& problem, const shaders::FragmentPart& fragment, const MatrixTile& tile,
                     const DeviceFacts& device) {
  return !problem.x_is_prepared() && !tile.staged && problem.rows() <= fragment.fragment_rows &&
         problem.desc.weights.inputs <= device.shared_memory / 2;
}

uint32_t weight_words(const Problem& problem, const shaders::FragmentPart& fragment, const MatrixTile& tile) {
  return tile.steps * tile.fragments * fragment.lane_outputs / 2 * problem.desc.weights.bits;
}

// An estimate, for an invocation.
uint32_t registers(const Problem& problem, const Tiling& tiling) {
  const uint32_t sums = tiling.rows() * tiling.subgroup_pairs() * 2 / tiling.fragment.lanes;
  return 28 + sums * 5 / 4 + weight_words(problem, tiling.fragment, tiling.tile) +
         (tiling.tile.staged ? 0 : 2 * tiling.tile.blocks) + (tiling.resident_rows != 0 ? 24 : 0);
}

bool fits(const Problem& problem, const Tiling& tiling, const DeviceFacts& device) {
  const uint32_t needed = registers(problem, tiling);
  return tiling.workgroup_size() <= device.max_workgroup_size &&
         tiling.shared_memory() <= device.shared_memory && needed <= kMostRegisters &&
         needed * tiling.workgroup_size() <= device.profile().unit_registers;
}

// Latency, arithmetic, cache traffic and memory overlap, but never perfectly: hence a Euclidean sum.
double estimate_time(const Problem& problem, const Tiling& tiling, const DeviceFacts& device) {
  const MatrixCosts& cost = device.profile().matrix_costs;
  const MatrixTile& tile = tiling.tile;
  const auto [row_tiles, output_tiles, splits] = tiling.workgroups;
  const double unit_workgroups = std::ceil(1.0 * row_tiles * output_tiles * splits / device.units());
  const uint32_t resident =
      device.profile().unit_registers / (registers(problem, tiling) * tiling.workgroup_size());
  const double turns = divide_up(tiling.split_stages, tile.staged ? 1 : tile.subgroups);
  const double depth = 1.0 * tiling.split_stages * tiling.stage_chunks() * kChunkInputs;
  const double rows = tiling.rows();

  const double latency =
      std::ceil(unit_workgroups / resident) *
      (cost.workgroup + turns * (cost.turn + cost.turn_fragment * tile.steps * tile.fragments));
  const double preparing = 1.0 * tiling.resident_rows * problem.desc.weights.inputs * cost.resident_input;
  const double arithmetic =
      unit_workgroups * (depth * tiling.pairs() * 2 * (rows * cost.multiply_add + cost.decode) +
                         rows * tile.subgroups * tiling.subgroup_pairs() * 2 * cost.sum + preparing);
  const uint32_t loaded_rows =
      tiling.resident_rows != 0
          ? 0
          : std::min(tiling.rows(), round_up(problem.rows(), tiling.fragment.fragment_rows));
  const double cache =
      unit_workgroups * depth * loaded_rows * 2 * (tile.staged ? cost.staged_byte : cost.direct_byte);
  const double memory = static_cast<double>(problem.layout.size) * cost.memory_byte;
  const double finish =
      splits == 1 ? 0
                  : cost.finish + cost.partial_sum * splits * problem.rows() * problem.desc.weights.outputs;
  const double prepare = problem.x_is_prepared() || tiling.resident_rows != 0 ? 0 : cost.prepare;
  return prepare + std::hypot(std::hypot(latency, arithmetic), std::hypot(cache, memory)) + finish;
}

Tiling cheapest_tiling(const Problem& problem, const shaders::FragmentPart& fragment,
                       const DeviceFacts& device) {
  std::optional<Tiling> best;
  double best_time = 0;
  const auto consider = [&](MatrixTile tile, uint32_t splits, bool resident) {
    if (tile.fragments < problem.halves()) tile.fragments = problem.halves();
    if (weight_words(problem, fragment, tile) > kMostWeightWords) tile.steps = 1;
    if (tile.fragments % problem.halves() != 0) return;
    if (tile.fragments > problem.halves() && weight_words(problem, fragment, tile) > 2 * kMostWeightWords)
      return;
    const Tiling tiling(problem, fragment, tile, splits, resident);
    if (!fits(problem, tiling, device)) return;
    const double time = estimate_time(problem, tiling, device);
    if (best && time >= best_time) return;
    best = tiling;
    best_time = time;
  };
  for (const MatrixTile& tile : device.profile().matrix_tiles) {
    consider(tile, 1, false);
    if (!tile.staged) continue;
    for (const uint32_t splits : {2u, 3u, 4u, 8u}) consider(tile, splits, false);
  }
  for (const MatrixTile& tile : device.profile().resident_tiles) {
    if (may_be_resident(problem, fragment, tile, device)) consider(tile, 1, true);
  }
  if (!best) throw Error(KILN_UNSUPPORTED, "no matrix tile fits the device");
  return *best;
}

}  // namespace

Tiling::Tiling(const Problem& problem, const shaders::FragmentPart& shape, const MatrixTile& chosen,
               uint32_t most_splits, bool resident)
    : fragment(shape),
      tile(chosen),
      resident_rows(resident ? std::bit_ceil(problem.rows()) : 0),
      row_octets(problem.layout.chunks * 2) {
  const uint32_t stages = divide_up(problem.layout.chunks, stage_chunks());
  split_stages = divide_up(stages, tile.staged ? most_splits : 1);
  workgroups = {divide_up(problem.rows(), rows()),
                divide_up(problem.stored_pairs() * problem.halves(), pairs()),
                divide_up(stages, split_stages)};
}

uint32_t Tiling::shared_memory(uint32_t round_blocks) const {
  if (tile.staged) return 2 * stage_memory(rows(), stage_chunks() * 2);
  constexpr uint32_t kSmallArrays = 128;
  const uint32_t resident =
      resident_rows == 0 ? 0 : stage_memory(resident_rows, row_octets) + reduce_memory(workgroup_size());
  return tile.subgroups * round_rows(round_blocks) * (subgroup_pairs() + 2) * 8 + resident + kSmallArrays;
}

Tiling choose_tiling(const Problem& problem, const shaders::FragmentPart& fragment, const DeviceFacts& device,
                     Choices& choices) {
  const Tiling cheapest = cheapest_tiling(problem, fragment, device);
  const MatrixTile tile = {.staged = choices.flag("staged", cheapest.tile.staged),
                           .blocks = choices.count("blocks", cheapest.tile.blocks, kMostBlocks),
                           .fragments = choices.count("fragments", cheapest.tile.fragments, 8),
                           .steps = choices.power_of_two("steps", cheapest.tile.steps, 8),
                           .subgroups = choices.power_of_two("subgroups", cheapest.tile.subgroups, 32)};
  require_support(tile.fragments % problem.halves() == 0, "a gate needs an even number of fragments");
  const uint32_t splits = tile.staged ? choices.count("splits", cheapest.workgroups[2], 32) : 1;
  const bool resident = may_be_resident(problem, fragment, tile, device) &&
                        choices.flag("resident", cheapest.resident_rows != 0);
  return {problem, fragment, tile, splits, resident};
}

}  // namespace kiln::conv1x1
