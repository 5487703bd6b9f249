// Devices as plain data, so that planners can be tested with none present.
#pragma once

#include <array>
#include <vector>

#include "dispatchers/device_facts.h"

namespace kiln::test {

enum Role { kA, kB, kC };

// What the fragment probe wrote. A cell is row << 4 | column.
struct ProbeReport {
  uint32_t& count(Role matrix, uint32_t lane) {
    return words[(size_t{matrix} * lanes + lane) * kProbeLaneWords];
  }
  uint32_t& cell(Role matrix, uint32_t lane, uint32_t element) { return (&count(matrix, lane))[1 + element]; }
  std::optional<FragmentLayout> read() const { return read_fragment_probe(shape, lanes, words); }

  MatrixShape shape;
  uint32_t lanes = 0;
  std::vector<uint32_t> words = std::vector<uint32_t>(size_t{3} * lanes * kProbeLaneWords);
};

inline constexpr std::array<MatrixShape, 3> kNvidiaShapes = {{{16, 16, 16}, {16, 8, 16}, {16, 8, 8}}};
ProbeReport nvidia_report(const MatrixShape& shape);

// The least that Vulkan 1.1 guarantees.
inline DeviceFacts minimal_device() { return {}; }
// Wide subgroups, little shared memory and no matrices.
DeviceFacts phone();
DeviceFacts h100();

inline std::vector<DeviceFacts> all_devices() { return {minimal_device(), phone(), h100()}; }

}  // namespace kiln::test
