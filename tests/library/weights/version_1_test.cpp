// Users store packed weights, so format version 1 must open and mean the same in every later release.
// Nothing here may be regenerated: a new layout needs a new version.
#include <gtest/gtest.h>

#include "tests/library/support/device.h"
#include "tests/library/weights/matrix.h"

namespace kiln::test {
namespace {

// Two tiles of outputs by two blocks of inputs, with three groups.
Matrix stored_matrix(uint32_t bits, kiln_type scale_type, bool has_offsets) {
  Matrix matrix(18, 70, bits, 32, scale_type);
  if (has_offsets) matrix.add_offsets();
  return matrix;
}

// stored_matrix(3, KILN_TYPE_F16, true), in hexadecimal. "(n)" stands for n bytes of zero.
constexpr std::string_view kStored =
    "4b494c4e57475453010000001200000046000000030000002000000001000000010000001000000010000000040000008006"
    "(6)4007(7)08(6)4008(54)e63f81e79f1b201d41dc3d10d1f276f4df5e0084a0c88b1e97ba625eef3124f08e9ddae0e9d8"
    "39c123844b5cb3932c07ad0d9280e8505eb2ff15065583e6bb2a43d0dfd224d6cc6f2e69ddf4e16a7891780e8cd80c7468e8"
    "6956803b14bb928c996b4c52581a9e2060390699f9f06addf18d6b3ad0b22e10fd362f880534f2b2c4914c3ed29c11f2facf"
    "0efa19e5952e35a4e5d0232abcb02d92f2009d1b5d6e2da0049aeab4a62d5365a90b03f74d1100e617dcd19c6c4d3bf317c5"
    "8c5cd6cd0ff16c2361237f3942eb58274c99e72b275dc011ed6fda55503c853894f6e7454fca9c71f0dee4deeaea3deb8d88"
    "b218eef648df46c400f4477455ebe13e72c461bc422f15e959567a7ef5dc32d095ad0e893d5c541c12e2d5956e83230cbcc4"
    "69f2f69e7af1a1ed2ad25b5b8d7efff45e1eabefcf750dbf0fb23a0e6cbe5c5d1f21528a7b32c0561a04a03fedd04ed485ba"
    "2225b6b4e565048e01a35f33a53756822dabec4eb973a0ba6dcec7e9e6b4e294f67f65542e314ac1333d31f8b4881738183f"
    "(28)24361707(28)1020063f(28)2b35313d(28)2c3e0f24(28)0a1e3927(28)38070239(28)22303f24(28)060063(13)43"
    "0070(13)610015(13)370037(13)140062(13)030053(13)460047(13)410047(13)6235f2878d713f98b033b8deed03bc3d"
    "3395bca7e79ffa792a3c47f5b16da19d(224)8c696213c29a158029b5a88afc4c9bd1(112)21132a21(252)250021(126)b0"
    "00b900b9003600b90036003600b0003900b900360036003000b600b900b90039003000b9003900b600b600360039003900b6"
    "00b000b6003600b0003900b000b900b00039003000b600b000b900b9003600390030003900b000b0003900b0003900b9(29)"
    "b900b0(29)b60039(29)b0803d003080be003c00be00bc003b00b900b400b800b400ba003900b600b6003b00360040003800"
    "3b000000bf803d00be00300038003800b6003f803e00bc00b6003b80bf00bc0034003f003b803f00b900b6003080bd803f00"
    "3f00b680be00be00bb(29)3f00bb(29)3e0040(29)6c006c006c006c006c006c006c006c006c006c0070006c00700070006c"
    "006c006c006c003c003c003c003c003c003c003c003c003c003c003c003c003c003c";

Bytes stored_bytes() {
  Bytes bytes;
  for (std::string rest(kStored); !rest.empty();) {
    if (rest.front() == '(') {
      bytes.resize(bytes.size() + std::stoul(rest.substr(1)));
      rest.erase(0, rest.find(')') + 1);
    } else {
      bytes.push_back(static_cast<uint8_t>(std::stoul(rest.substr(0, 2), nullptr, 16)));
      rest.erase(0, 2);
    }
  }
  return bytes;
}

using WeightsVersion1 = OnDevice;

TEST_F(WeightsVersion1, StoredBytesGiveTheSameProduct) {
  EXPECT_EQ(weights_on_device(context(), stored_bytes()), stored_matrix(3, KILN_TYPE_F16, true).weights());
}

TEST_F(WeightsVersion1, EveryWidthPacksToItsStoredHashAndGivesTheSameProduct) {
  const std::vector<std::pair<Matrix, uint64_t>> stored = {
      {stored_matrix(2, KILN_TYPE_F32, true), 0xd125d027b7ae1b66},
      {stored_matrix(3, KILN_TYPE_F32, false), 0xebd974a56e4b8008},
      {stored_matrix(4, KILN_TYPE_F16, false), 0xbdf9af6b40d5786b},
      {stored_matrix(8, KILN_TYPE_F16, true), 0xd1745da5b7a58cc3},
      {stored_matrix(16, KILN_TYPE_NONE, false), 0x129aca2494173f23},
      {stored_matrix(32, KILN_TYPE_NONE, false), 0x4ad2a6694a1c7509}};
  for (const auto& [matrix, hash] : stored) {
    SCOPED_TRACE(matrix.format.bits);
    const Bytes packed = packed_bytes(matrix.source());
    EXPECT_EQ(hash_of(packed), hash);
    EXPECT_EQ(weights_on_device(context(), packed), matrix.weights());
  }
}

}  // namespace
}  // namespace kiln::test
