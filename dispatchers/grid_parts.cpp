#include "dispatchers/grid_parts.h"

#include <algorithm>
#include <cmath>

#include "dispatchers/error.h"

namespace kiln {
namespace {

// Roughly what a GPU can compute in the time that it moves a byte.
constexpr double kByteCost = 16;
// Leaves room to add up the costs of any program.
constexpr double kMostCost = 0x1p48;

double cost_of(const Dispatch& dispatch) {
  double bound_bytes = 0;
  for (const pack::BufferRef& range : dispatch.call.buffers) bound_bytes += static_cast<double>(range.size);
  return std::max(dispatch.operations, kByteCost * dispatch.bytes.value_or(bound_bytes));
}

double volume(const std::array<uint32_t, 3>& sides) { return 1.0 * sides[0] * sides[1] * sides[2]; }

}  // namespace

std::vector<GridPart> cut_grid(const Dispatch& dispatch, const DeviceFacts& device, size_t most) {
  const std::array<uint32_t, 3>& grid = dispatch.workgroups;
  const double workgroup_cost = cost_of(dispatch) / volume(grid);

  std::array<uint32_t, 3> sides{};
  std::array<uint32_t, 3> counts{};
  double affordable = static_cast<double>(device.work_budget()) / std::max(workgroup_cost, 1.0);
  for (size_t axis = 0; axis < grid.size(); ++axis) {
    const double longest = std::min(grid[axis], device.max_workgroups[axis]);
    counts[axis] = divide_up(grid[axis], static_cast<uint32_t>(std::clamp(affordable, 1.0, longest)));
    // Even parts leave no small last one, which would idle most of the device.
    sides[axis] = divide_up(grid[axis], counts[axis]);
    affordable /= sides[axis];
  }
  require_support(volume(counts) <= static_cast<double>(most),
                  "the device's grid limit and work budget would cut the plan into more than {} dispatches",
                  kMaxGridParts);

  std::vector<GridPart> parts(static_cast<size_t>(volume(counts)));
  for (size_t i = 0; i < parts.size(); ++i) {
    GridPart& part = parts[i];
    for (size_t axis = 0, rest = i; axis < grid.size(); rest /= counts[axis++]) {
      const uint32_t first = static_cast<uint32_t>(rest % counts[axis]) * sides[axis];
      part.first_workgroups[axis] = dispatch.first_workgroups[axis] + first;
      part.workgroups[axis] = std::min(sides[axis], grid[axis] - first);
    }
    part.cost = static_cast<uint64_t>(std::clamp(workgroup_cost * volume(part.workgroups), 1.0, kMostCost));
  }
  return parts;
}

}  // namespace kiln
