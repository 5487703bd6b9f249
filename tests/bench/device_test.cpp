// The runner and the timer, on the default device.
#include <cmath>

#include "bench/ops/attention/op.h"
#include "bench/ops/conv1x1/op.h"
#include "bench/timing/measure.h"
#include "tests/bench/case_helpers.h"

namespace kiln::bench {
namespace {

constexpr Conv1x1Spec kSmall = {.m = 2, .n = 33, .k = 64};

class OnDevice : public testing::Test {
 protected:
  void SetUp() override {
    ASSERT_EQ(kiln_context_create(nullptr, out(context_)), KILN_OK) << kiln_last_error();
  }

  PlanHandle plan_of(const Timer& timer) const {
    PlanHandle plan;
    check(timer.problem().plan(context_.get(), nullptr, out(plan)));
    return plan;
  }

  ContextHandle context_;
};

// Gives a fixed output, and records the chain that it was asked for.
struct FixedPeer : Peer {
  PeerRun prepare(const Problem& /*problem*/, size_t /*copies*/, size_t calls) override {
    calls_asked = calls;
    return {{calls, [] {}}, [this] { return output; }};
  }
  std::unique_ptr<PeerDecoder> load_decoder(const Model& /*model*/, uint32_t /*capacity*/) override {
    throw Error(Outcome::kUnsupported, "it has no decoder");
  }
  Tensor output = Tensor(kF32, {kSmall.m, kSmall.n});
  size_t calls_asked = 0;
};

TEST_F(OnDevice, GuardZonesShowAWriteOnEitherSide) {
  for (const int64_t distance : {-1, 6}) {
    GuardedBuffer buffer(context_.get(), "y", 6);
    Tensor contents(kF16, {3});
    buffer.poison();
    buffer.read(contents.bytes());
    EXPECT_TRUE(std::isnan(contents.at(2)));
    EXPECT_NO_THROW(buffer.check_guards());

    const uint8_t stray = 0;
    check(kiln_buffer_write(buffer.view().buffer, buffer.view().offset + static_cast<uint64_t>(distance),
                            &stray, 1));
    EXPECT_THROW(buffer.check_guards(), Error);
  }
}

TEST_F(OnDevice, ExpectedValuesTakeThePlaceOfTheGolden) {
  Case data = generate(kSmall, 1);
  Tensor y;
  const RunResult first = Runner(data).run(context_.get(), {}, &y);
  ASSERT_TRUE(first.passed()) << first.message;
  EXPECT_FALSE(first.plan.dispatches.empty());

  y.set(40, y.at(40) + 1);
  data.tensors[kExpectedOutput] = y;
  const RunResult second = Runner(data).run(context_.get());
  EXPECT_EQ(second.outcome, Outcome::kFailed);
  EXPECT_THAT(second.message, HasSubstr("y[1, 7]"));
}

TEST_F(OnDevice, AScaleOfZeroIsNotTheDefaultScale) {
  const RunResult result = Runner(generate(AttentionSpec{.keys = 20, .scale = 0.0F}, 1)).run(context_.get());
  EXPECT_TRUE(result.passed()) << result.message;
}

TEST_F(OnDevice, ScalesAndOffsetsMayDifferInType) {
  Case data = generate(Conv1x1Spec{.m = 2, .n = 33, .k = 64, .offsets = true}, 1);
  data.tensors["w_offset"] = data.tensors["w_offset"].converted(kF32);
  const RunResult result = Runner(data).run(context_.get());
  EXPECT_TRUE(result.passed()) << result.message;
}

TEST_F(OnDevice, TheTimerChecksTheRunThatItTimed) {
  Timer timer(context_.get(), {.rotation_bytes = 20000});
  for (const uint64_t seed : {1U, 2U}) {
    timer.load(generate(kSmall, seed));
    EXPECT_GT(timer.time(plan_of(timer).get()), 0);
    EXPECT_EQ(timer.check_output().fault, "");
    EXPECT_GE(timer.bytes_rotated(1000), 20000);
    timer.poison_output();
    EXPECT_THAT(timer.check_output().fault, HasSubstr("unwritten"));
  }
}

TEST_F(OnDevice, TheTimerTimesAnAppendButNoOtherCallInPlace) {
  Timer timer(context_.get(), {.rotation_bytes = 20000});
  timer.load(case_of("kv_append l=2 lk=9"));
  timer.time(plan_of(timer).get());
  EXPECT_EQ(timer.check_output().fault, "");
  timer.poison_output();
  EXPECT_THAT(timer.check_output().fault, HasSubstr("cache[0, 0, 0, 0]"));

  timer.load(case_of("softmax c=8"));
  EXPECT_EQ(timer.bytes_rotated(1000), 0);
  EXPECT_THAT(refusal_of([&] { timer.load(case_of("softmax c=8 in_place=1")); }), HasSubstr("in place"));
}

TEST_F(OnDevice, AFaultInAnyOutputFailsTheRun) {
  Case data = case_of("conv1x1 n=8 k=64 y2_outputs=2 y3_outputs=2");
  data.tensors["expected.y3"] = tensor_of(kF32, {1, 2}, {50, 60});
  EXPECT_THAT(Runner(data).run(context_.get()).message, testing::StartsWith("y3[0, 1]"));
}

TEST_F(OnDevice, APeerGetsTheSameChainAndATimeOnlyIfItsOutputIsRight) {
  Timer timer(context_.get(), timing_settings_for(context_.get()));
  timer.load(generate(kSmall, 1));
  FixedPeer peer;
  const Measurement wrong = measure(timer, plan_of(timer).get(), &peer);
  EXPECT_TRUE(wrong.passed()) << wrong.message;
  EXPECT_EQ(peer.calls_asked, wrong.calls);
  EXPECT_FALSE(wrong.peer_seconds.has_value());

  for (const ExpectedElement& element : timer.reference().elements)
    peer.output.set(element.index, element.value);
  EXPECT_TRUE(measure(timer, plan_of(timer).get(), &peer).peer_seconds.has_value());
}

TEST(PeerSummary, GivesTheGeometricMeanAndTheWorstRow) {
  PeerSummary summary;
  Measurement row;
  row.seconds = 2;
  for (const double peer_seconds : {16, 2, 16 * 8}) {
    row.peer_seconds = peer_seconds;
    summary.add(fmt::format("{}", peer_seconds), row);
  }
  EXPECT_NEAR(summary.geometric_mean, 8, 1e-9);
  EXPECT_EQ(summary.worst_ratio, 1);
  EXPECT_EQ(summary.worst_label, "2");
}

}  // namespace
}  // namespace kiln::bench
