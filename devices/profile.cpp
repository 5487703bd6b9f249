#include "devices/profile.h"

#include <algorithm>
#include <array>

namespace kiln {
namespace {

constexpr bool kDirect = false;
constexpr bool kStaged = true;

// Not measured: small register tiles, as phones need, and round figures for a GPU of about 1 TFLOP/s.
constexpr auto kCautiousTiles = std::to_array<MatrixTile>({
    {kDirect, 1, 1, 1, 4},
    {kDirect, 2, 1, 1, 4},
    {kStaged, 4, 1, 1, 4},
});
constexpr auto kCautiousResidentTiles = std::to_array<MatrixTile>({{kDirect, 1, 1, 1, 4}});
constexpr MatrixCosts kCautiousCosts = {.workgroup = 2000,
                                        .turn = 500,
                                        .multiply_add = 0.01,
                                        .decode = 0.05,
                                        .sum = 0.5,
                                        .direct_byte = 0.1,
                                        .staged_byte = 0.1,
                                        .memory_byte = 0.03,
                                        .finish = 20000,
                                        .partial_sum = 0.25,
                                        .prepare = 20000,
                                        .resident_input = 0.2};

// Chosen and fitted on an H100, over about 120 shapes.
constexpr auto kNvidiaTiles = std::to_array<MatrixTile>({
    {kDirect, 1, 1, 1, 16}, {kDirect, 1, 1, 1, 32}, {kDirect, 1, 1, 2, 16}, {kDirect, 1, 1, 2, 32},
    {kDirect, 1, 2, 1, 8},  {kDirect, 1, 2, 1, 32}, {kDirect, 2, 1, 1, 8},  {kDirect, 2, 1, 2, 16},
    {kDirect, 2, 4, 2, 8},  {kDirect, 4, 1, 2, 4},  {kDirect, 4, 2, 1, 8},  {kDirect, 4, 2, 2, 4},
    {kDirect, 4, 2, 2, 8},  {kDirect, 4, 2, 2, 16}, {kDirect, 4, 4, 2, 4},  {kDirect, 8, 4, 2, 4},
    {kDirect, 8, 4, 2, 8},  {kStaged, 4, 1, 2, 4},  {kStaged, 4, 2, 2, 4},  {kStaged, 6, 2, 2, 4},
    {kStaged, 8, 1, 1, 4},  {kStaged, 8, 1, 2, 8},  {kStaged, 8, 2, 2, 4},  {kStaged, 8, 2, 2, 8},
    {kStaged, 8, 3, 2, 8},  {kStaged, 16, 2, 1, 8},
});
constexpr auto kNvidiaResidentTiles = std::to_array<MatrixTile>({
    {kDirect, 1, 1, 2, 8},
    {kDirect, 1, 1, 4, 8},
    {kDirect, 1, 2, 2, 4},
    {kDirect, 1, 2, 2, 8},
    {kDirect, 1, 4, 1, 8},
    {kDirect, 1, 8, 1, 8},
});
constexpr MatrixCosts kNvidiaCosts = {.workgroup = 1190,
                                      .turn = 194,
                                      .turn_fragment = 144,
                                      .multiply_add = 4.42e-4,
                                      .decode = 7.49e-3,
                                      .sum = 0.133,
                                      .direct_byte = 0.0119,
                                      .staged_byte = 0.0309,
                                      .memory_byte = 3.33e-4,
                                      .finish = 1460,
                                      .partial_sum = 1.75e-3,
                                      .prepare = 3000,
                                      .resident_input = 0.2};

constexpr Profile kGeneric = {.name = "generic",
                              .matrix_tiles = kCautiousTiles,
                              .resident_tiles = kCautiousResidentTiles,
                              .matrix_costs = kCautiousCosts};

constexpr std::array kVendorProfiles = {
    Profile{.name = "nvidia",
            .vendor_id = 0x10de,
            .compute_units = 64,
            .unit_invocations = 1024,
            .unit_registers = 65536,
            .fuses_f16 = true,
            .unit_work_budget = uint64_t{1} << 35,
            .workgroup_size = 256,
            .portable_sums = 64,
            .attention_sums = 64,
            .decode_subgroups = 12,
            .prefill_subgroups = 8,
            .deep_prefetch = true,
            .matrix_tiles = kNvidiaTiles,
            .resident_tiles = kNvidiaResidentTiles,
            .matrix_costs = kNvidiaCosts},
    // Mesa 26.2 advertises matrices at subgroups of 16 too, and crashes on them. Small tiles compile faster.
    Profile{.name = "lavapipe",
            .vendor_id = 0x10005,
            .compute_units = 4,
            .unit_invocations = 128,
            .matrix_subgroup_size = 8,
            .workgroup_size = 32,
            .portable_sums = 8,
            .matrix_tiles = kCautiousTiles,
            .resident_tiles = kCautiousResidentTiles,
            .matrix_costs = kCautiousCosts},
};

}  // namespace

const Profile& match_profile(uint32_t vendor_id) {
  const auto* found = std::ranges::find(kVendorProfiles, vendor_id, &Profile::vendor_id);
  return found == kVendorProfiles.end() ? kGeneric : *found;
}

}  // namespace kiln
