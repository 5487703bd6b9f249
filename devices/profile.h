// What is known of a family of devices beyond the facts that its driver reports.
#pragma once

#include <cstdint>
#include <span>

namespace kiln {

// One way for the matrix kernels to divide a conv1x1.
struct MatrixTile {
  bool staged = false;     // many_rows.comp, which stages x in shared memory; otherwise few_rows.comp.
  uint32_t blocks = 1;     // A subgroup's rows, in fragments.
  uint32_t fragments = 1;  // A subgroup's outputs, in fragments.
  uint32_t steps = 1;      // Steps of weights loaded at a time.
  uint32_t subgroups = 1;  // Across the outputs when staged; otherwise across the depth.
};

// Nanoseconds, for ranking tiles (dispatchers/conv1x1/coopmat_tile.cpp).
struct MatrixCosts {
  // The latency of a workgroup: once, for each turn of its loop, and for each fragment in a turn.
  double workgroup = 0;
  double turn = 0;
  double turn_fragment = 0;
  // The work of one compute unit: for each product, decoded weight, stored sum and byte of x.
  double multiply_add = 0;
  double decode = 0;
  double sum = 0;
  double direct_byte = 0;
  double staged_byte = 0;
  // The whole device's: a byte from memory, and a split depth's second dispatch and each partial sum.
  double memory_byte = 0;
  double finish = 0;
  double partial_sum = 0;
  // Preparing x: a dispatch that does it, or else each input that a workgroup prepares for itself.
  double prepare = 0;
  double resident_input = 0;
};

struct Profile {
  const char* name = "";
  uint32_t vendor_id = 0;

  // Assumed where the driver does not say.
  uint32_t compute_units = 8;
  // Invocations that one compute unit needs to hide the latency of memory.
  uint32_t unit_invocations = 512;
  uint32_t unit_registers = 32768;
  // The only subgroup size at which the driver's matrices work; 0 for any.
  uint32_t matrix_subgroup_size = 0;
  // Whether an f16 fma rounds only once. Vulkan does not promise it; without it, kernels take f32.
  bool fuses_f16 = false;

  // One compute unit's share of a submission's cost: some tenths of a second on the family's slowest path.
  uint64_t unit_work_budget = uint64_t{1} << 32;

  // Upper bounds, which planners shrink to fit the shape and the device's limits.
  uint32_t workgroup_size = 128;
  // f32 sums that an invocation holds in the portable kernels.
  uint32_t portable_sums = 16;
  // f32 sums that an invocation holds for one fragment of attention's values.
  uint32_t attention_sums = 32;
  // Subgroups of matrix attention that keep a compute unit busy: in decode, and otherwise.
  uint32_t decode_subgroups = 4;
  uint32_t prefill_subgroups = 4;
  // Whether registers are plenty enough to keep a tile of both keys and values in flight.
  bool deep_prefetch = false;
  // The most quads of attention's splits that one invocation joins, in place of a second dispatch.
  uint32_t merged_quads = 16;

  // The planner takes the cheapest. A short list keeps pipelines few.
  std::span<const MatrixTile> matrix_tiles;
  // The same for workgroups that prepare x for themselves. None is staged.
  std::span<const MatrixTile> resident_tiles;
  MatrixCosts matrix_costs;
};

const Profile& match_profile(uint32_t vendor_id);

}  // namespace kiln
