// The subgroup and nosubgroup paths: shaders/conv1x1/portable.comp.
#include <algorithm>
#include <bit>

#include "dispatchers/conv1x1/planner.h"
#include "dispatchers/error.h"

namespace kiln::conv1x1 {
namespace {

// Normalising as they read costs every workgroup; past this, one dispatch of the norm op costs less.
constexpr uint32_t kMostRowsToNormalise = 4;

norm::Rows rows_to_read(const Problem& problem, const DeviceFacts& device, OpPlan& plan) {
  const norm::Rows rows = problem.x_rows();
  if (!problem.has_norm() || rows.count <= kMostRowsToNormalise) return rows;
  const pack::BufferRef normalised = plan.reserve_scratch(rows.count, rows.input.inputs * sizeof(float));
  norm::dispatch(rows, rows.preferred_lanes(device), normalised, KILN_TYPE_F32, device, plan);
  return {rows.count, norm::input_part(normalised, KILN_TYPE_F32, rows.input.inputs)};
}

}  // namespace

void dispatch_portable(const Problem& problem, const DeviceFacts& device, Choices& choices, OpPlan& plan) {
  const uint32_t sums = device.profile().portable_sums;
  const uint32_t rows =
      choices.power_of_two("rows", std::min({std::bit_ceil(problem.rows()), sums / 2, 8u}), 16);
  // A second pair saves loads of x, which matter only once decoding is shared by several rows.
  const uint32_t spare_pairs = std::min(sums / (2 * rows), 16 / problem.desc.weights.bits);
  const uint32_t pairs = choices.power_of_two(
      "pairs", std::max(std::min(spare_pairs, problem.rows() > 8 ? 4u : 1u), problem.halves()), 8);
  require_support(pairs >= problem.halves(), "a gate needs at least 2 pairs");

  // Split the depth until the device is busy.
  const uint32_t row_tiles = divide_up(problem.rows(), rows);
  const uint32_t output_tiles = divide_up(problem.stored_pairs(), pairs / problem.halves());
  const auto idle_factor = static_cast<uint32_t>(
      divide_up(uint64_t{device.busy_invocations()}, uint64_t{row_tiles} * output_tiles));
  const uint32_t size = device.workgroup_size();
  const uint32_t depth_lanes =
      choices.power_of_two("depth_lanes", std::min({idle_factor, problem.layout.chunks, size / 4}), 256);

  // Row lanes share their weights through the cache.
  const uint32_t spare_lanes = std::max(size / depth_lanes, 1u);
  const uint32_t least_output_lanes = std::min({std::bit_ceil(output_tiles), spare_lanes, 32u});
  const uint32_t output_lanes = choices.power_of_two(
      "output_lanes", std::max(least_output_lanes, spare_lanes / std::bit_ceil(row_tiles)), 256);
  const uint32_t row_lanes = choices.power_of_two("row_lanes", spare_lanes / output_lanes, 256);

  const norm::Rows x = rows_to_read(problem, device, plan);
  shaders::Conv1x1Portable kernel{.workgroup_size = depth_lanes * output_lanes * row_lanes,
                                  .input = x.input,
                                  .normalise = x.normalise_with(depth_lanes * output_lanes),
                                  .epilogue = problem.epilogue_part(),
                                  .lane_rows = rows,
                                  .pairs = pairs,
                                  .depth_lanes = depth_lanes,
                                  .output_lanes = output_lanes};
  const auto call = [&](const shaders::WeightsPart& window) {
    kernel.weights = window;
    return portable_call(kernel, plan.path);
  };
  dispatch_product(problem,
                   {.call = call,
                    .workgroups = {divide_up(row_tiles, row_lanes), divide_up(output_tiles, output_lanes), 1},
                    .workgroup_pairs = output_lanes * pairs / problem.halves(),
                    .shared_memory = reduce_memory(kernel.workgroup_size)},
                   device, plan);
}

}  // namespace kiln::conv1x1
