// How the matrix kernels divide one conv1x1, and the choice among the ways.
#pragma once

#include "dispatchers/conv1x1/problem.h"

namespace kiln::conv1x1 {

// A tile laid over a problem.
struct Tiling {
  // `most_splits` applies to staged tiles, and shrinks so that no slice of the depth is empty.
  Tiling(const Problem& problem, const shaders::FragmentPart& shape, const MatrixTile& chosen,
         uint32_t most_splits);

  uint32_t workgroup_size() const { return tile.subgroups * fragment.lanes; }
  uint32_t rows() const { return tile.blocks * fragment.fragment_rows; }
  uint32_t subgroup_pairs() const { return tile.fragments * fragment.fragment_outputs / 2; }
  uint32_t pairs() const { return subgroup_pairs() * (tile.staged ? tile.subgroups : 1); }
  // Chunks of the depth that a subgroup takes in one turn of its loop.
  uint32_t stage_chunks() const { return tile.steps * fragment.fragment_depth / fragment.lane_depth; }
  // Shared memory: both copies of a stage of x, or else one block's sums from every subgroup.
  uint32_t least_shared_memory() const;

  shaders::FragmentPart fragment;
  MatrixTile tile;
  uint32_t split_stages = 0;             // Stages that one workgroup covers.
  std::array<uint32_t, 3> workgroups{};  // Across rows, outputs and depth.
};

Tiling choose_tiling(const Problem& problem, const shaders::FragmentPart& fragment, const DeviceFacts& device,
                     Choices& choices);

}  // namespace kiln::conv1x1
