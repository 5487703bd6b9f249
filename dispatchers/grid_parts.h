// Cuts a dispatch's grid to the device's limit on each axis, and to the work budget.
#pragma once

#include "dispatchers/op_plan.h"

namespace kiln {

// Of a whole plan.
inline constexpr uint32_t kMaxGridParts = 65536;

struct GridPart {
  std::array<uint32_t, 3> first_workgroups{};
  std::array<uint32_t, 3> workgroups{};
  uint64_t cost = 0;  // As in kiln_program_dispatch.
};

// Together they cover the grid once. Throws if there would be more than `most`.
std::vector<GridPart> cut_grid(const Dispatch& dispatch, const DeviceFacts& device,
                               size_t most = kMaxGridParts);

}  // namespace kiln
