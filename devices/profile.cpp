#include "devices/profile.h"

#include <algorithm>
#include <array>

namespace kiln {
namespace {

// Cautious, and not measured: small register tiles, as phones need.
constexpr Profile kGeneric;

constexpr std::array kVendorProfiles = {
    // Measured on an H100.
    Profile{.name = "nvidia",
            .vendor_id = 0x10de,
            .compute_units = 64,
            .unit_invocations = 1024,
            .portable_sums = 64,
            .matrix_sums = 128,
            .workgroup_size = 256},
    // Mesa 26.2 advertises matrices at subgroups of 16 too, and crashes on them. Small tiles compile faster.
    Profile{.name = "lavapipe",
            .vendor_id = 0x10005,
            .compute_units = 4,
            .unit_invocations = 128,
            .matrix_subgroup_size = 8,
            .portable_sums = 8,
            .matrix_sums = 16,
            .workgroup_size = 32},
};

}  // namespace

const Profile& match_profile(uint32_t vendor_id) {
  const auto* found = std::ranges::find(kVendorProfiles, vendor_id, &Profile::vendor_id);
  return found == kVendorProfiles.end() ? kGeneric : *found;
}

}  // namespace kiln
