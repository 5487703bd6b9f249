// The coopmat path: shaders/attention/coopmat.comp.
#include <algorithm>
#include <bit>

#include "dispatchers/attention/planner.h"
#include "dispatchers/error.h"

namespace kiln::attention {
namespace {

const shaders::SquarePart& choose_square(const DeviceFacts& device) {
  const shaders::SquarePart* best = nullptr;
  for (const FragmentLayout& layout : device.fragments) {
    if (layout.attention && (best == nullptr || layout.attention->side > best->side))
      best = &*layout.attention;
  }
  if (best == nullptr)
    throw Error(KILN_UNSUPPORTED, "the device has no square matrix whose sums are laid out as its A");
  return *best;
}

uint32_t shared_memory(const Problem& problem, uint32_t side, uint32_t value_subgroups, uint32_t keys) {
  return stage_memory(keys, round_up(problem.desc.head_size, side) / 8) +
         stage_memory(keys, round_up(problem.desc.value_size, side * value_subgroups) / 8) + 16;
}

}  // namespace

TiledKernel tile_coopmat(const Problem& problem, const DeviceFacts& device, Choices& choices) {
  const shaders::SquarePart& square = choose_square(device);
  const uint32_t subgroups = std::max(device.workgroup_size() / square.lanes, 1u);
  const uint32_t all_fragments = std::bit_ceil(divide_up(problem.rows(), square.side));
  const uint32_t value_sums = problem.desc.value_size * square.side / square.lanes;

  const uint32_t least_value_subgroups = std::bit_ceil(divide_up(value_sums, device.profile().matrix_sums));
  const uint32_t value_subgroups = choices.power_of_two(
      "value_subgroups", std::min(std::max(least_value_subgroups, 4 / all_fragments), subgroups), 16);
  const uint32_t fragments = choices.power_of_two("fragments", 1, 4);
  const uint32_t row_subgroups =
      choices.power_of_two("row_subgroups", std::min(subgroups / value_subgroups, all_fragments), 16);

  uint32_t key_steps = device.profile().matrix_sums * square.lanes / (4 * square.side * square.side);
  while (key_steps > 1 && shared_memory(problem, square.side, value_subgroups, key_steps * square.side) >
                              device.shared_memory) {
    key_steps /= 2;
  }
  const uint32_t keys = choices.power_of_two("key_steps", key_steps, 16) * square.side;
  const bool deep_prefetch = choices.flag("deep_prefetch", all_fragments <= 2);

  const auto call = [=](const shaders::ResultPart& result, const shaders::TilePart& tile) {
    return shaders::AttentionCoopmat{.workgroup_size = row_subgroups * value_subgroups * square.lanes,
                                     .result = result,
                                     .tile = tile,
                                     .square = square,
                                     .fragments = fragments,
                                     .value_subgroups = value_subgroups,
                                     .tile_keys = keys,
                                     .deep_prefetch = deep_prefetch}
        .call();
  };
  return {.tile_rows = row_subgroups * fragments * square.side,
          .tile_keys = keys,
          .shared_memory = shared_memory(problem, square.side, value_subgroups, keys) + row_subgroups * fragments * square.side * 4,
          .busy_workgroups = device.units() * (deep_prefetch ? 2 : 1),
          .call = call};
}

}  // namespace kiln::attention
