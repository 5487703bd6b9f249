#include "dispatchers/conv1x1/coopmat_tile.h"

#include <algorithm>
#include <bit>

namespace kiln::conv1x1 {

CoopmatTile choose_coopmat_tile(const Problem& problem, const shaders::FragmentPart& fragment,
                                const DeviceFacts& device, Choices& choices) {
  const uint32_t budget =
      device.profile().matrix_sums * fragment.lanes / (fragment.fragment_outputs * fragment.fragment_rows);
  const uint32_t all_blocks = divide_up(problem.rows(), fragment.fragment_rows);
  CoopmatTile tile;
  tile.staged = choices.flag("staged", all_blocks > std::min(budget, 4u));
  tile.blocks = choices.count("blocks", std::min({std::bit_ceil(all_blocks), budget, 8u}), 16);
  tile.fragments = choices.count("fragments", std::min(budget / tile.blocks, tile.blocks > 1 ? 2u : 1u), 8);
  tile.steps = choices.power_of_two("steps", 1, 8);
  tile.subgroups = choices.power_of_two("subgroups", 4, 32);
  if (tile.staged) {
    tile.row_subgroups = choices.power_of_two("row_subgroups", 1, 8);
    tile.splits = choices.count("splits", 1, 32);
  }
  return tile;
}

}  // namespace kiln::conv1x1
