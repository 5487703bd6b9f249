// What is known of a family of devices beyond the facts that its driver reports.
#pragma once

#include <cstdint>

namespace kiln {

// Tile choices are upper bounds: planners shrink them to fit the shape and the device's limits.
struct Profile {
  const char* name = "generic";
  uint32_t vendor_id = 0;

  // Assumed where the driver does not say.
  uint32_t compute_units = 8;
  // Invocations that one compute unit needs to hide the latency of memory.
  uint32_t unit_invocations = 512;
  // The only subgroup size at which the driver's matrices work; 0 for any.
  uint32_t matrix_subgroup_size = 0;

  // f32 sums that an invocation can hold without spilling, in portable and in matrix kernels.
  uint32_t portable_sums = 16;
  uint32_t matrix_sums = 32;
  uint32_t workgroup_size = 128;
};

const Profile& match_profile(uint32_t vendor_id);

}  // namespace kiln
