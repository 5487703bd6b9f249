// Format version 2 must open and mean the same in every later release.
// Nothing here may be regenerated: a new layout needs a new version.
#include <gtest/gtest.h>

#include "tests/library/support/device.h"
#include "tests/library/weights/blocks.h"

namespace kiln::test {
namespace {

class WeightsVersion2 : public OnDevice {
 protected:
  template <class Weights>
  void expect_stored(const Weights& weights, uint64_t hash) const {
    const Bytes packed = packed_bytes(weights.source());
    EXPECT_EQ(packed[8], 2);
    EXPECT_EQ(hash_of(packed), hash);
    EXPECT_EQ(embedded_weights(context(), packed), weights.weights());
  }
};

TEST_F(WeightsVersion2, FiveAndSixBitsPackToTheirStoredHashesAndGiveTheSameWeights) {
  expect_stored(Matrix(18, 70, 5), 0x641fb2cdd71cd949);
  Matrix six(18, 70, 6, 16, KILN_TYPE_F32);
  six.add_offsets();
  expect_stored(six, 0x8e851e3923a775b4);
}

TEST_F(WeightsVersion2, SuperGroupsPackToTheirStoredHashesAndGiveTheSameWeights) {
  expect_stored(Blocks(bench::Encoding::kQ4_K, 18, 512), 0xcfcbebbf1f6cea20);
  expect_stored(Blocks(bench::Encoding::kQ5_K, 18, 512), 0xb33b6ff79e98cf8a);
  expect_stored(Blocks(bench::Encoding::kQ6_K, 18, 512), 0x39b06eedc7ff50db);
}

}  // namespace
}  // namespace kiln::test
