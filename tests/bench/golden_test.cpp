#include <cmath>
#include <set>

#include "bench/ops/attention/op.h"
#include "bench/ops/conv1x1/encode.h"
#include "bench/ops/conv1x1/layout.h"
#include "bench/ops/conv1x1/op.h"
#include "tests/bench/case_helpers.h"

namespace kiln::bench {
namespace {

// With the identity as x, the outputs are the weights of the one output channel.
Case weight_probe(size_t k, Metadata attributes, Tensors tensors) {
  Tensor& x = tensors["x"] = Tensor(kF32, {k, k});
  for (size_t i = 0; i < k; ++i) x.set(i * k + i, 1);
  return {"conv1x1", std::move(attributes), std::move(tensors)};
}

TEST(Conv1x1Golden, AddsTheBiasBeforeTheActivationAndTheResidualAfter) {
  const Case data = {"conv1x1",
                     {{"activation", "relu"}},
                     {{"x", tensor_of(kF16, {1, 2}, {1, 2})},
                      {"w", tensor_of(kF32, {2, 2}, {3, 4, 5, -6})},
                      {"bias", tensor_of(kF32, {2}, {-1, 2})},
                      {"residual", tensor_of(kF16, {1, 2}, {100, -200})}}};
  expect_values(data, {110, -200});
  EXPECT_EQ(golden_of(data)[1].bound, (5 + 12 + 2 + 200) / 512.0);
}

TEST(Conv1x1Golden, Activations) {
  const std::map<std::string, std::vector<double>> expected = {
      {"relu6", {0, 1, 6}}, {"silu", {-0.268941, 0.731059, 6.993623}}, {"gelu", {-0.158808, 0.841192, 7}}};
  for (const auto& [name, values] : expected) {
    expect_values(weight_probe(3, {{"activation", name}}, {{"w", tensor_of(kF16, {1, 3}, {-1, 1, 7})}}),
                  values);
  }
}

TEST(Conv1x1Golden, NormalisesFirstAndMultipliesTheGateByTheUp) {
  // x becomes (-1, 1), then (-2, 4). The gates are 4 and -2, and the ups 2.5 and -2.
  expect_values({"conv1x1",
                 {{"norm", "layer"}, {"eps", "0"}, {"gated", "1"}, {"activation", "relu"}},
                 {{"x", tensor_of(kF16, {1, 2}, {10, 16})},
                  {"gamma", tensor_of(kF16, {2}, {2, 3})},
                  {"beta", tensor_of(kF16, {2}, {0, 1})},
                  {"w", tensor_of(kF16, {4, 2}, {0, 1, 1, 0, 1, 1, 1, 0})},
                  {"bias", tensor_of(kF16, {4}, {0, 0, 0.5, 0})},
                  {"residual", tensor_of(kF16, {1, 2}, {100, 200})}}},
                {110, 200});
}

TEST(Conv1x1Golden, SplitsTheLastOutputsOff) {
  const Case data = {
      "conv1x1",
      {{"y2_outputs", "4"}, {"y3_outputs", "2"}},
      {{"x", tensor_of(kF16, {2, 1}, {1, 10})}, {"w", tensor_of(kF16, {8, 1}, {1, 2, 3, 4, 5, 6, 7, 8})}}};
  expect_values(data, {1, 2, 10, 20});
  expect_values(data, {3, 4, 5, 6, 30, 40, 50, 60}, 1);
  expect_values(data, {7, 8, 70, 80}, 2);
}

TEST(Conv1x1Golden, DecodesCodesWithAShortLastGroup) {
  expect_values(weight_probe(17, {{"bits", "3"}, {"group", "16"}},
                             {{"w_code", tensor_of(kU8, {1, 17}, mostly(17, 4, {{0, 0}, {16, 7}}))},
                              {"w_scale", tensor_of(kF16, {1, 2}, {2, 10})},
                              {"w_offset", tensor_of(kF32, {1, 2}, {0.5, 1})}}),
                mostly(17, 0.5, {{0, -7.5}, {16, 31}}));
}

TEST(Conv1x1Golden, DecodesGgufBlocks) {
  // As f16, 0x4000 is 2 and 0x3c00 is 1.
  const auto probe = [](const char* encoding, size_t size, const std::vector<double>& bytes) {
    return weight_probe(32, {{"encoding", encoding}}, {{"w_blocks", tensor_of(kU8, {1, size}, bytes)}});
  };
  expect_values(probe("q4_0", 18, {0, 0x40, 0, 0xf9}), mostly(32, -16, {{1, 2}, {17, 14}}));
  expect_values(probe("q4_1", 20, {0, 0x40, 0, 0x3c, 0x52}), mostly(32, 1, {{0, 5}, {16, 11}}));
  expect_values(probe("q8_0", 34, {0, 0x40, 0x80, 0x7f}), mostly(32, 0, {{0, -256}, {1, 254}}));
}

TEST(Conv1x1Golden, DecodesMatMulNBits) {
  Case data = weight_probe(17, {{"encoding", "matmul_nbits"}, {"bits", "4"}, {"group", "16"}},
                           {{"w_blocks", tensor_of(kU8, {1, 2, 8}, mostly(16, 0, {{0, 0xa3}, {8, 0x09}}))},
                            {"w_scale", tensor_of(kF32, {1, 2}, {1, 2})}});
  expect_values(data, mostly(17, -8, {{0, -5}, {1, 2}, {16, 2}}));
  data.tensors["w_zero_point"] = tensor_of(kU8, {1, 1}, {0x41});
  expect_values(data, mostly(17, -1, {{0, 2}, {1, 9}, {16, 10}}));
  data.tensors["w_zero_point"] = tensor_of(kF32, {1, 2}, {0.5, 9});
  expect_values(data, mostly(17, -0.5, {{0, 2.5}, {1, 9.5}, {16, 0}}));
}

TEST(Conv1x1Golden, QuantisingGivesTheLargestWeightExactly) {
  const Tensors weights = quantise(tensor_of(kBF16, {1, 4}, {4, -4, 1.3, 0}), {.n = 1, .k = 4});
  expect_values(weight_probe(4, {{"bits", "4"}, {"group", "32"}}, weights), {4, -3.5, 1.5, 0});
}

TEST(Conv1x1Golden, ASampleHoldsTheCornersAndAgreesWithTheWhole) {
  const Case data = generate(Conv1x1Spec{.m = 100, .n = 90, .k = 64}, 3);
  const std::vector<ExpectedElement> whole = golden_of(data);
  std::set<size_t> indices;
  for (const ExpectedElement& element : golden_of(data, {.multiply_adds = 1})) {
    EXPECT_EQ(element.value, whole.at(element.index).value);
    EXPECT_TRUE(indices.insert(element.index).second);
  }
  EXPECT_LT(indices.size(), whole.size() / 10);
  EXPECT_THAT(indices, testing::IsSupersetOf({0U, 89U, 99U * 90, 100U * 90 - 1}));
}

TEST(ActivationLayout, Nc4hw4PadsWithNanAndWantsZerosBack) {
  const ActivationLayout layout(KILN_LAYOUT_NC4HW4, 4, 5, 2);
  Tensor stored = layout.to_stored(tensor_of(kF16, {4, 5}, mostly(20, 0, {{3 * 5 + 4, 7}})));
  EXPECT_EQ(stored.shape(), (Shape{2, 2, 2, 4}));
  EXPECT_EQ(stored.at(28), 7);
  EXPECT_TRUE(std::isnan(stored.at(29)));
  EXPECT_THROW(layout.to_rows(stored), Error);
  EXPECT_EQ(layout.to_rows(tensor_of(kF16, stored.shape(), mostly(32, 0, {{28, 7}}))).at(19), 7);
}

// Two queries and three keys with equal scores, so that an output is the mean of its visible values.
Case even_attention(Metadata attributes, Tensors extra = {}) {
  extra.insert({{"q", Tensor(kF32, {1, 2, 1, 1})},
                {"k", Tensor(kF32, {1, 3, 1, 1})},
                {"v", tensor_of(kF32, {1, 3, 1, 1}, {3, 9, 30})}});
  return {"attention", std::move(attributes), std::move(extra)};
}

TEST(AttentionGolden, HidesKeys) {
  expect_values(even_attention({}), {14, 14});
  expect_values(even_attention({{"causal", "1"}}), {6, 14});
  expect_values(even_attention({{"window", "1"}}), {19.5, 30});
  expect_values(even_attention({{"causal", "1"}}, {{"q_offset", tensor_of(kI32, {1}, {-1})}}), {0, 3});
  expect_values(
      even_attention({{"causal", "1"}}, {{"kv_len", tensor_of(kI32, {1}, {2})},
                                         {"v", tensor_of(kF16, {1, 3, 1, 1}, {3, 9, std::nan("")})}}),
      {3, 6});
  expect_values(even_attention({}, {{"mask", tensor_of(kF16, {1, 1, 2, 3}, mostly(6, -HUGE_VAL, {{4, 5}}))}}),
                {0, 9});
}

TEST(AttentionGolden, ASinkTakesWeightButHasNoValue) {
  expect_values(even_attention({}, {{"sinks", tensor_of(kF32, {1}, {std::log(4.0)})}}), {6, 6});
}

TEST(AttentionGolden, ScalesThenCapsThenMasks) {
  const Tensors tensors = {{"q", tensor_of(kF32, {1, 2, 1, 1}, {0, 50})},
                           {"k", tensor_of(kF32, {1, 3, 1, 1}, {1, 0, 0})},
                           {"mask", tensor_of(kF32, {1, 1, 2, 3}, {0, 0, 0, std::log(2.0) - 1, 0, 0})}};
  expect_values(even_attention({{"scale", "2"}, {"softcap", "1"}}, tensors), {14, 11.25});
}

TEST(AttentionGolden, NeighbouringHeadsShareAKvHead) {
  expect_values(even_attention({}, {{"q", Tensor(kF16, {1, 1, 4, 1})},
                                    {"k", Tensor(kF16, {1, 1, 2, 1})},
                                    {"v", tensor_of(kF16, {1, 1, 2, 1}, {5, 6})}}),
                {5, 5, 6, 6});
}

TEST(AttentionGolden, TheBoundGrowsWithInexactProducts) {
  const auto bound = [](ElementType type) {
    const Tensors tensors = {{"q", tensor_of(type, {1, 1, 1, 1}, {4})},
                             {"k", tensor_of(type, {1, 3, 1, 1}, {2, 2, 2})}};
    return golden_of(even_attention({}, tensors))[0].bound;
  };
  EXPECT_DOUBLE_EQ(bound(kF32), 14 * (1 + 8.0) / 512);
  EXPECT_DOUBLE_EQ(bound(kF16), 14 * (1 + 8.0 / 1024) / 512);
}

}  // namespace
}  // namespace kiln::bench
