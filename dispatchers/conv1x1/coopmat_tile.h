// How the matrix kernels divide one conv1x1, and the choice among the ways.
#pragma once

#include "dispatchers/conv1x1/problem.h"

namespace kiln::conv1x1 {

// A tile laid over a problem.
struct Tiling {
  // `most_splits` applies to staged tiles, and shrinks so that no slice of the depth is empty.
  // With `resident`, each workgroup prepares x for itself.
  Tiling(const Problem& problem, const shaders::FragmentPart& shape, const MatrixTile& chosen,
         uint32_t most_splits, bool resident);

  uint32_t workgroup_size() const { return tile.subgroups * fragment.lanes; }
  uint32_t rows() const { return tile.blocks * fragment.fragment_rows; }
  uint32_t subgroup_pairs() const { return tile.fragments * fragment.fragment_outputs / 2; }
  uint32_t pairs() const { return subgroup_pairs() * (tile.staged ? tile.subgroups : 1); }
  // Chunks of the depth that a subgroup takes in one turn of its loop.
  uint32_t stage_chunks() const { return tile.steps * fragment.fragment_depth / fragment.lane_depth; }
  uint32_t round_rows(uint32_t round_blocks) const {
    return resident_rows != 0 ? resident_rows : round_blocks * fragment.fragment_rows;
  }
  // Both copies of a stage of x; or else the sums of `round_blocks` from every subgroup, and a resident x.
  uint32_t shared_memory(uint32_t round_blocks = 1) const;

  shaders::FragmentPart fragment;
  MatrixTile tile;
  uint32_t resident_rows = 0;  // Those of x, up to a power of two; 0 unless resident.
  uint32_t row_octets = 0;
  uint32_t split_stages = 0;             // Stages that one workgroup covers.
  std::array<uint32_t, 3> workgroups{};  // Across rows, outputs and depth.
};

Tiling choose_tiling(const Problem& problem, const shaders::FragmentPart& fragment, const DeviceFacts& device,
                     Choices& choices);

}  // namespace kiln::conv1x1
