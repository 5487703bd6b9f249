// The C++ that the build generates from tests/makeshader/shaders.
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "generated/shaders.h"
#include "makeshader/pack/reader.h"

namespace kiln::shaders {
namespace {

using testing::Each;
using testing::ElementsAre;
using testing::Field;
using testing::FieldsAre;
using testing::StrEq;

TEST(Tables, CallListsPartsFirstAndKeepsEveryBit) {
  const SumWeights kernel{
      .workgroup_size = 64,
      .weights = {.weights = {.operand = 2, .offset = 16, .size = 32},
                  .chunks = 7,
                  .scale = 1.0f,
                  .offset = -8,
                  .bits = 3,
                  .wide = true},
      .sums = {.operand = 0, .size = 4},
      .bias = -2.0f,
      .shift = -1,
      .gain = 0.5f,
  };
  const pack::KernelCall call = kernel.call(SumWeights::Variant::subgroup);
  EXPECT_THAT(call.buffers, ElementsAre(FieldsAre(2, 16, 32, 0, false), FieldsAre(0, 0, 4, 0, false)));
  EXPECT_THAT(call.parameters, ElementsAre(7, 0x3f800000, 0xfffffff8, 0xc0000000, 0, 0, 0));
  EXPECT_THAT(call.constants, ElementsAre(64, 3, 1, 0xffffffff, 0x3f000000, 0, 0));
  EXPECT_THAT(
      std::vector<std::string>(call.variant->constant_names.begin(), call.variant->constant_names.end()),
      ElementsAre("WORKGROUP_SIZE", "BITS", "WIDE", "SHIFT", "GAIN", "HAS_LEADS", "LOOSE_BINDINGS"));
}

TEST(Tables, PlacingSetsTheLastTwoConstants) {
  pack::KernelCall call =
      SumWeights{.sums = {.operand = 0, .is_loose = true}}.call(SumWeights::Variant::subgroup);
  call.place(true);
  EXPECT_THAT(call.constants, ElementsAre(0, 0, 0, 0, 0, 1, 0b10));
}

TEST(Tables, FieldsLeftOutAreZeroOrAbsent) {
  const pack::KernelCall call = SumWeights{}.call(SumWeights::Variant::nosubgroup);
  EXPECT_THAT(call.buffers, Each(Field(&pack::BufferRef::operand, pack::BufferRef::kAbsent)));
  EXPECT_THAT(call.parameters, Each(0));
  EXPECT_THAT(call.constants, Each(0));
}

TEST(Tables, EachCallPointsAtItsOwnVariant) {
  const auto expect_variant = [](const pack::KernelCall& call, const char* name, uint32_t features) {
    EXPECT_THAT(call.variant->name, StrEq(name));
    EXPECT_EQ(call.variant->features, features) << name;
    EXPECT_EQ(call.variant->written_buffers, 0b10u) << name;
  };
  expect_variant(SumWeights{}.call(SumWeights::Variant::subgroup), "sum_weights.subgroup",
                 pack::kSubgroupArithmetic);
  expect_variant(SumWeights{}.call(SumWeights::Variant::nosubgroup), "sum_weights.nosubgroup", 0);
  expect_variant(SquareMatrix{}.call(), "square_matrix",
                 pack::kCooperativeMatrix | pack::kFloat16 | pack::kStorage16);
}

TEST(Tables, EmbeddedPackHoldsEveryVariantAsSpirv13) {
  const pack::Reader reader(embedded_pack());
  ASSERT_EQ(all_variants().size(), 3u);
  for (const pack::VariantInfo& variant : all_variants()) {
    EXPECT_EQ(reader.unpack(variant.name, variant.interface_hash).at(1), 0x10300u) << variant.name;
  }
}

}  // namespace
}  // namespace kiln::shaders
