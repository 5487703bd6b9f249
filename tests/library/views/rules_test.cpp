// What placements mean to a caller, and what they refuse.
#include <gmock/gmock.h>

#include <numeric>

#include "tests/library/support/call.h"
#include "tests/library/support/device.h"
#include "tests/library/support/refusal.h"

namespace kiln::test {
namespace {

class PlacementRules : public OnDevice {
 protected:
  // y = a + b, on three rows of two floats.
  kiln_status plan_sum(const std::vector<kiln_placement>& placements) {
    const kiln_elementwise_desc desc = {
        .rows = 3, .columns = 2, .a_type = KILN_TYPE_F32, .b_type = KILN_TYPE_F32};
    const kiln_plan_options options = {.placements = placements.data(), .placement_count = placements.size()};
    return kiln_elementwise_plan(context(), &desc, &options, out(plan_));
  }

  kiln_status record_sum(uint64_t a, uint64_t b, uint64_t y) {
    const kiln_elementwise_views views = {
        .a = {buffer_.get(), a}, .b = {buffer_.get(), b}, .y = {buffer_.get(), y}};
    return kiln_elementwise_record(program_.get(), plan_.get(), &views);
  }

  PlanHandle plan_;
  BufferHandle buffer_ = make_buffer(context(), 256);
  ProgramHandle program_ = make_program(context());
};

TEST_F(PlacementRules, ColumnsOfOneMatrixMayBeInputsAndOutput) {
  std::vector<float> matrix(21);
  std::iota(matrix.begin(), matrix.end(), 0.0f);
  ASSERT_THAT(kiln_buffer_write(buffer_.get(), 0, matrix.data(), 84), is_ok());
  ASSERT_THAT(plan_sum({{"a", 28, true}, {"b", 28, true}, {"y", 28, true}}), is_ok());
  ASSERT_THAT(record_sum(4, 12, 20), is_ok());
  ASSERT_THAT(record_sum(4, 20, 4), is_ok());
  ASSERT_THAT(kiln_program_run(program_.get()), is_ok());
  ASSERT_THAT(kiln_buffer_read(buffer_.get(), 0, matrix.data(), 84), is_ok());
  EXPECT_EQ(matrix,
            std::vector<float>({0, 5, 8, 3, 4, 4, 6, 7, 26, 29, 10, 11, 18, 20, 14, 47, 50, 17, 18, 32, 34}));
}

using Bindings = OnDevice;

TEST_F(Bindings, ACallWithoutABiasKeepsNothingOfOneWith) {
  for (const kiln_path path : {KILN_PATH_COOPMAT, KILN_PATH_SUBGROUP, KILN_PATH_NOSUBGROUP}) {
    if (device().path_obstacles[path] != nullptr) continue;
    Call with(context(), "conv1x1 m=3 n=20 k=64 bias_type=f16", path);
    Call without(context(), "conv1x1 m=3 n=20 k=64", path);
    const ProgramHandle program = make_program(context());
    ASSERT_THAT(with.record(program.get()), is_ok());
    ASSERT_THAT(without.record(program.get()), is_ok());
    ASSERT_THAT(kiln_program_run(program.get()), is_ok());
    EXPECT_EQ(with.fault() + without.fault(), "") << kiln_path_name(path);
  }
}

TEST_F(PlacementRules, RowsThatShareBytesAreRefused) {
  ASSERT_THAT(plan_sum({{"a", 28, true}, {"y", 28, true}}), is_ok());
  EXPECT_THAT(record_sum(4, 128, 8), is_invalid("y overlaps a"));
  EXPECT_THAT(record_sum(4, 128, 28), is_invalid("y overlaps a"));
  EXPECT_THAT(record_sum(4, 16, 12), is_invalid("y overlaps b"));
  ASSERT_THAT(plan_sum({{"a", 32}, {"y", 16}}), is_ok());
  EXPECT_THAT(record_sum(0, 128, 0), is_invalid("y overlaps a"));
}

TEST_F(PlacementRules, ViewsMustKeepToTheirPlacements) {
  ASSERT_THAT(plan_sum({{"a", 0, true}, {"y", 64}}), is_ok());
  EXPECT_THAT(record_sum(2, 32, 64), is_invalid("a: offset 2 is not a multiple of 4"));
  EXPECT_THAT(record_sum(4, 36, 64),
              is_invalid("b: offset 36 is not a multiple of 16; plan it with a placement"));
  EXPECT_THAT(record_sum(4, 32, 128), is_invalid("y needs 136 bytes from offset 128"));
  EXPECT_THAT(record_sum(UINT64_MAX - 3, 32, 64), is_invalid("a needs 24 bytes"));
  EXPECT_THAT(record_sum(4, 32, 112), is_ok());
}

TEST_F(PlacementRules, FaultyPlacementsAreRefusedByName) {
  EXPECT_THAT(plan_sum({{"x"}}), is_invalid("no view x to place; the op has a, b, y, scratch"));
  EXPECT_THAT(plan_sum({{nullptr}}), is_invalid("placement 0 names no view"));
  EXPECT_THAT(plan_sum({{"a"}, {"a"}}), is_invalid("a is placed twice"));
  EXPECT_THAT(plan_sum({{"a", 4}}), is_invalid("at least a row's 8 bytes, not 4"));
  EXPECT_THAT(plan_sum({{"a", 10}}), is_invalid("a multiple of 4"));
  EXPECT_THAT(plan_sum({{"a", UINT64_MAX - 3}}), is_invalid("a would be larger than 2^56 bytes"));

  const kiln_convert_desc desc = {
      .rows = 4, .channels = 4, .x_type = KILN_TYPE_F16, .y_layout = KILN_LAYOUT_NC4HW4};
  const kiln_placement strided = {"y", 16};
  kiln_plan_options options = {.placements = &strided, .placement_count = 1};
  EXPECT_THAT(kiln_convert_plan(context(), &desc, &options, out(plan_)), is_invalid("y has no rows"));
  options.placements = nullptr;
  EXPECT_THAT(kiln_convert_plan(context(), &desc, &options, out(plan_)), is_invalid("placements is NULL"));
}

}  // namespace
}  // namespace kiln::test
