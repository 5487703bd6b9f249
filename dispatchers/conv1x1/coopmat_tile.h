// How the matrix kernels divide a conv1x1.
#pragma once

#include "dispatchers/conv1x1/problem.h"

namespace kiln::conv1x1 {

struct CoopmatTile {
  bool staged = false;         // many_rows.comp, which stages x in shared memory; otherwise few_rows.comp.
  uint32_t fragments = 1;      // A subgroup's outputs, in fragments.
  uint32_t blocks = 1;         // A subgroup's rows, in fragments.
  uint32_t steps = 1;          // Steps of weights loaded at a time.
  uint32_t subgroups = 1;      // Across the outputs when staged; otherwise across the depth.
  uint32_t row_subgroups = 1;  // Staged only.
  uint32_t splits = 1;         // Workgroups across the depth; staged only.
};

// Chunks of the depth that one step of shaders/conv1x1/fragments.h covers.
constexpr uint32_t step_chunks(const shaders::FragmentPart& fragment) {
  return fragment.fragment_depth / fragment.lane_depth;
}

CoopmatTile choose_coopmat_tile(const Problem& problem, const shaders::FragmentPart& fragment,
                                const DeviceFacts& device, Choices& choices);

}  // namespace kiln::conv1x1
