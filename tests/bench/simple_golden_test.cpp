#include <cmath>

#include "tests/bench/case_helpers.h"

namespace kiln::bench {
namespace {

const double kNan = std::nan("");

TEST(NormGolden, RmsDividesByTheRootOfTheMeanSquarePlusEps) {
  const Tensors tensors = {{"x", tensor_of(kF16, {2, 2}, {1, -7, 0, 0})},
                           {"gamma", tensor_of(kF32, {2}, {10, 1})}};
  expect_values({"rms_norm", {{"eps", "0"}}, tensors}, {2, -1.4, 0, 0});
  expect_values({"rms_norm", {{"eps", "75"}}, tensors}, {1, -0.7, 0, 0});
}

TEST(NormGolden, ALargeMeanBarelyWidensLayerNormsBound) {
  const Case data = {"layer_norm",
                     {{"eps", "0"}},
                     {{"x", tensor_of(kF32, {1, 2}, {1022, 1026})}, {"beta", tensor_of(kF16, {2}, {0, 5})}}};
  expect_values(data, {-1, 6});
  EXPECT_DOUBLE_EQ(golden_of(data)[0].bound, 1.5 / 512);
}

TEST(RopeGolden, PairsEitherWayClampsPositionsAndLeavesTheRest) {
  // Position 0 turns nothing. Position 1 turns the first pair by a quarter and the second by a half.
  Case data = {"rope",
               {},
               {{"x", tensor_of(kF16, {1, 2, 1, 5}, {1, 2, 3, 4, 5, 1, 2, 3, 4, 5})},
                {"cos", tensor_of(kF16, {2, 2}, {1, 1, 0, -1})},
                {"sin", tensor_of(kF32, {2, 2}, {0, 0, 1, 0})},
                {"positions", tensor_of(kI32, {1, 2}, {-4, 9})}}};
  expect_values(data, {1, 2, 3, 4, 5, -3, -2, 1, -4, 5});
  data.attributes["interleaved"] = "1";
  expect_values(data, {1, 2, 3, 4, 5, -2, 1, -3, -4, 5});
}

TEST(SoftmaxGolden, ScalesFirstAndGivesAnEmptyRowZeros) {
  const Tensor x = tensor_of(kF32, {2, 3}, {0, -HUGE_VAL, std::log(2.0), -HUGE_VAL, -HUGE_VAL, -HUGE_VAL});
  expect_values({"softmax", {{"scale", "2"}}, {{"x", x}}}, {0.2, 0, 0.8, 0, 0, 0});
}

TEST(ElementwiseGolden, GatesAAndRepeatsARowOfB) {
  const std::map<std::string, std::vector<double>> expected = {{"add", {1, 3}},
                                                               {"multiply", {-2, 2}},
                                                               {"silu_gate", {-0.537883, 1.462117}},
                                                               {"gelu_gate", {-0.317616, 1.682384}}};
  const Tensors tensors = {{"a", tensor_of(kF16, {2, 1}, {-1, 1})}, {"b", tensor_of(kF32, {1, 1}, {2})}};
  for (const auto& [name, values] : expected)
    expect_values({"elementwise", {{"operation", name}}, tensors}, values);
}

TEST(EmbeddingGolden, ClampsIdsAndScalesRows) {
  expect_values({"embedding",
                 {{"scale", "10"}, {"bits", "4"}, {"group", "0"}},
                 {{"ids", tensor_of(kI32, {3}, {1, -7, 3})},
                  {"w_code", tensor_of(kU8, {3, 2}, {9, 10, 11, 0, 7, 15})},
                  {"w_scale", tensor_of(kF16, {3, 1}, {1, 2, 3})}}},
                {60, -160, 10, 20, -30, 210});
}

TEST(TopKGolden, TheFirstOfEqualsWinsAndNanComesLast) {
  const Case data = {
      "top_k", {{"k", "7"}}, {{"x", tensor_of(kF32, {1, 8}, {kNan, -0.0, 3, -HUGE_VAL, 0, 3, kNan, -1})}}};
  expect_values(data, {2, 5, 1, 4, 7, 3, 0});
  expect_values(data, {3, 3, 0, 0, -1, -HUGE_VAL, kNan}, 1);
}

TEST(ConvertGolden, StoresPlanesAndIsExactUnlessItNarrows) {
  Case data = {"convert",
               {{"x_layout", "nchw"}, {"pixels", "2"}},
               {{"x", tensor_of(kF32, {4, 2}, {1, 2, 3, 4, 5, 6, 7, 8})}}};
  expect_values(data, {1, 2, 3, 4, 5, 6, 7, 8});
  EXPECT_THAT(values_of(make_problem(data)->operands()[0].stored()), ElementsAre(1, 3, 2, 4, 5, 7, 6, 8));
  EXPECT_EQ(make_problem(data)->outputs()[0].tolerance, Tolerance::kNone);
  data.attributes["y_type"] = "f16";
  EXPECT_EQ(make_problem(data)->outputs()[0].tolerance, Tolerance::kRounding);
}

}  // namespace
}  // namespace kiln::bench
