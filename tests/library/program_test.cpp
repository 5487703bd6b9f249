// Barriers, the order of copies and runs, and what a steady loop costs.
#include <array>
#include <numeric>

#include "bench/support/error.h"
#include "bench/support/random.h"
#include "tests/library/support/call.h"
#include "tests/library/support/device.h"
#include "tests/library/support/refusal.h"

namespace kiln::test {
namespace {

using bench::check;
using testing::Each;
using testing::ElementsAre;

// One buffer of slots, and calls that add two of them into a third.
class Programs : public OnDevice {
 protected:
  static constexpr uint32_t kSlotValues = 64;
  static constexpr size_t kSlots = 12;
  using Slot = std::array<float, kSlotValues>;

  Programs() {
    for (size_t slot = 0; slot < kSlots; ++slot) fill(slot, static_cast<float>(slot));
  }

  PlanHandle plan_sum(uint32_t slots) const {
    const kiln_elementwise_desc desc = {
        .rows = slots, .columns = kSlotValues, .a_type = KILN_TYPE_F32, .b_type = KILN_TYPE_F32};
    PlanHandle plan;
    check(kiln_elementwise_plan(context(), &desc, nullptr, out(plan)));
    return plan;
  }
  kiln_view view(size_t slot) const { return {buffer_.get(), slot * sizeof(Slot)}; }
  kiln_status try_add(size_t a, size_t b, size_t y, uint32_t slots = 1) {
    const kiln_elementwise_views views = {.a = view(a), .b = view(b), .y = view(y)};
    return kiln_elementwise_record(program(), plan_sum(slots).get(), &views);
  }
  void add(size_t a, size_t b, size_t y, uint32_t slots = 1) { check(try_add(a, b, y, slots)); }

  void fill(size_t slot, float value) const {
    Slot values{};
    values.fill(value);
    check(kiln_buffer_write(buffer_.get(), view(slot).offset, values.data(), sizeof values));
  }
  Slot read(size_t slot) const {
    Slot values{};
    check(kiln_buffer_read(buffer_.get(), view(slot).offset, values.data(), sizeof values));
    return values;
  }

  kiln_program* program() const { return program_.get(); }
  kiln_program_info describe() const {
    kiln_program_info info{};
    check(kiln_program_describe(program(), &info));
    return info;
  }
  std::span<const kiln_program_dispatch> dispatches() const {
    return {describe().dispatches, describe().dispatch_count};
  }
  std::vector<bool> barriers() const {
    std::vector<bool> each;
    for (const kiln_program_dispatch& dispatch : dispatches()) each.push_back(dispatch.has_barrier);
    return each;
  }
  kiln_statistics statistics() const {
    kiln_statistics counts{};
    check(kiln_context_statistics(context(), &counts));
    return counts;
  }

  BufferHandle buffer_ = make_buffer(context(), kSlots * sizeof(Slot));
  ProgramHandle program_ = make_program(context());
};

TEST_F(Programs, HaveABarrierForEachKindOfHazardAndNoOther) {
  add(0, 1, 2);
  add(0, 1, 3);  // Reads the same, and writes next to it.
  add(2, 1, 4);  // Reads what was written.
  add(5, 6, 1);  // Writes what was read.
  add(7, 8, 1);  // Writes what was written.
  add(3, 4, 2);  // Its hazards are behind a barrier already.
  EXPECT_THAT(barriers(), ElementsAre(false, false, true, true, true, false));
  EXPECT_EQ(describe().barrier_count, 3);
  ASSERT_THAT(kiln_program_run(program()), is_ok());
  EXPECT_THAT(read(1), Each(15));
  EXPECT_THAT(read(2), Each(3));
}

TEST_F(Programs, PlaceBarriersAsASlotBySlotModelDoes) {
  bench::Random random(test_seed());
  std::array<float, kSlots> values{};
  std::iota(values.begin(), values.end(), 0.0F);
  std::vector<bool> expected;
  uint32_t reads = 0;
  uint32_t writes = 0;
  while (expected.size() < 100) {
    const uint32_t slots = random.pick({1U, 1U, 2U, 3U});
    const auto pick = [&] { return random.below(kSlots - slots + 1); };
    const auto [a, b, y] = std::array{pick(), pick(), pick()};
    const auto mask = [&](size_t first) { return ((1U << slots) - 1) << first; };
    const uint32_t inputs = mask(a) | mask(b);
    if ((inputs & mask(y)) != 0) continue;
    add(a, b, y, slots);
    for (size_t i = 0; i < slots; ++i) values[y + i] = values[a + i] + values[b + i];
    expected.push_back((inputs & writes) != 0 || (mask(y) & (reads | writes)) != 0);
    if (expected.back()) reads = writes = 0;
    reads |= inputs;
    writes |= mask(y);
  }
  EXPECT_EQ(barriers(), expected);
  ASSERT_THAT(kiln_program_run(program()), is_ok());
  for (size_t slot = 0; slot < kSlots; ++slot) EXPECT_THAT(read(slot), Each(values[slot]));
}

TEST_F(Programs, ShareNoHazardThroughAbsentTensors) {
  std::array calls = {Call(context(), "conv1x1 m=1 n=40 k=64"), Call(context(), "conv1x1 m=1 n=40 k=64")};
  for (const Call& call : calls) check(call.record(program()));
  EXPECT_THAT(barriers(), ElementsAre(false, false));
  ASSERT_THAT(kiln_program_run(program()), is_ok());
  for (Call& call : calls) EXPECT_EQ(call.fault(), "");
}

TEST_F(Programs, HaveNoBarrierBetweenThePartsOfAGrid) {
  Call call(context(), "attention batch=66000 keys=1 head_size=2");
  check(call.record(program()));
  if (describe().dispatch_count == 1) GTEST_SKIP() << "the device takes this grid whole";
  EXPECT_EQ(describe().barrier_count, 0);
  EXPECT_EQ(describe().call_count, 1);
}

TEST_F(Programs, SeeWritesInTheOrderOfTheCalls) {
  add(0, 1, 1);
  for (int run = 1; run <= 10; ++run) {
    fill(0, -1);
    fill(0, static_cast<float>(run));
    ASSERT_THAT(kiln_program_submit(program()), is_ok());
  }
  fill(0, 1000);
  EXPECT_THAT(read(1), Each(56));
  EXPECT_THAT(kiln_program_wait(program()), is_ok());
  EXPECT_THAT(kiln_program_wait(program()), is_ok());
}

TEST_F(Programs, RunInTheOrderSubmittedWhicheverIsWaitedFor) {
  Slot first_result{};
  add(2, 3, 4);
  check(kiln_program_download(program(), view(4), first_result.data(), sizeof first_result));
  const ProgramHandle first = std::exchange(program_, make_program(context()));
  add(4, 4, 4);
  check(kiln_program_submit(first.get()));
  check(kiln_program_run(program()));
  EXPECT_THAT(read(4), Each(10));
  EXPECT_THAT(first_result, Each(0));
  check(kiln_program_wait(first.get()));
  EXPECT_THAT(first_result, Each(5));
}

TEST_F(Programs, CopiesLargerThanTheStagingMemoryArriveWhole) {
  std::vector<uint32_t> words(statistics().staging_bytes / 2 + 3);
  std::iota(words.begin(), words.end(), 0U);
  const size_t size = std::span(words).size_bytes();
  const BufferHandle large = make_buffer(context(), size + 1);
  check(kiln_buffer_write(large.get(), 1, words.data(), size));
  std::vector<uint32_t> returned(words.size());
  check(kiln_buffer_read(large.get(), 1, returned.data(), size));
  EXPECT_TRUE(returned == words);
}

TEST_F(Programs, ASteadyLoopCostsOneSubmissionARun) {
  std::array<float, 2> results{};
  add(0, 1, 2);
  check(kiln_program_download(program(), view(2), &results[0], sizeof(float)));
  check(kiln_program_download(program(), view(0), &results[1], sizeof(float)));
  const auto loop = [&](int runs, bool also_reads) {
    for (int run = 0; run < runs; ++run) {
      fill(0, static_cast<float>(run));
      check(kiln_program_run(program()));
      EXPECT_THAT(results, ElementsAre(run + 1, run));
      if (also_reads) read(2);
    }
  };
  loop(2, true);
  const kiln_statistics before = statistics();
  loop(10, false);
  EXPECT_EQ(statistics().submissions, before.submissions + 10);
  loop(10, true);
  EXPECT_EQ(statistics().allocations, before.allocations);
  EXPECT_EQ(statistics().pipelines, before.pipelines);
  EXPECT_EQ(statistics().recordings, before.recordings);
}

TEST_F(Programs, ANewBufferNeverGetsADestroyedOnesCopies) {
  for (uint32_t value = 0; value < 9; ++value) {
    const BufferHandle buffer = make_buffer(context(), sizeof value);
    check(kiln_buffer_write(buffer.get(), 0, &value, sizeof value));
    // A buffer goes with its write still waiting, in flight, or done.
    if (value % 3 == 1) check(kiln_program_submit(program()));
    if (value % 3 != 2) continue;
    uint32_t returned = 0;
    check(kiln_buffer_read(buffer.get(), 0, &returned, sizeof returned));
    EXPECT_EQ(returned, value);
  }
  EXPECT_THAT(read(3), Each(3));
}

TEST_F(Programs, MayBeDestroyedInFlight) {
  float dropped = -1;
  for (int call = 0; call < 200; ++call) add(0, 1, 0);
  check(kiln_program_download(program(), view(0), &dropped, sizeof dropped));
  check(kiln_program_submit(program()));
  context_.reset();
  program_.reset();
  EXPECT_THAT(read(0), Each(200));
  EXPECT_EQ(dropped, -1);
}

TEST_F(Programs, DescribeAndTimeEachDispatch) {
  const kiln_status timing = kiln_program_enable_timing(program());
  if (timing == KILN_UNSUPPORTED) GTEST_SKIP() << kiln_last_error();
  for (int call = 0; call < 3; ++call) add(0, 1, 0);
  for (int run = 0; run < 2; ++run) ASSERT_THAT(kiln_program_run(program()), is_ok());
  ASSERT_EQ(describe().dispatch_count, 3);
  double end = 0;
  for (uint32_t call = 0; const kiln_program_dispatch& dispatch : dispatches()) {
    EXPECT_STREQ(dispatch.op, "elementwise");
    EXPECT_STREQ(dispatch.variant, kiln_plan_describe(plan_sum(1).get())->dispatches->variant);
    EXPECT_EQ(dispatch.call, call++);
    EXPECT_EQ(dispatch.start, end);
    end = dispatch.end;
  }
  EXPECT_GT(end, 0);
}

TEST_F(Programs, RefuseBadOrLateAdditions) {
  Slot values{};
  const auto download = [&](kiln_view source, void* destination) {
    return kiln_program_download(program(), source, destination, sizeof values);
  };
  const BufferHandle foreign = make_buffer(open_context().get(), sizeof values);
  EXPECT_THAT(download({}, values.data()), is_invalid("source.buffer is NULL"));
  EXPECT_THAT(download(view(0), nullptr), is_invalid("destination is NULL"));
  EXPECT_THAT(download(view(kSlots), values.data()), is_invalid("its buffer has"));
  EXPECT_THAT(download({foreign.get(), 0}, values.data()), is_invalid("another context"));
  EXPECT_THAT(kiln_program_describe(program(), nullptr), is_invalid("info is NULL"));

  ASSERT_THAT(kiln_program_submit(program()), is_ok());
  EXPECT_THAT(try_add(0, 1, 2), is_invalid("after its first run"));
  EXPECT_THAT(download(view(0), values.data()), is_invalid("after its first run"));
  EXPECT_THAT(kiln_program_enable_timing(program()), is_invalid("after its first run"));
}

TEST_F(Programs, StartAfreshAfterAReset) {
  float downloaded = 0;
  add(1, 2, 3);
  add(3, 3, 3);
  check(kiln_program_download(program(), view(3), &downloaded, sizeof downloaded));
  check(kiln_program_submit(program()));
  ASSERT_THAT(kiln_program_reset(program()), is_ok());
  EXPECT_EQ(std::exchange(downloaded, 0.0F), 6);

  add(3, 1, 4);
  EXPECT_THAT(barriers(), ElementsAre(false));
  EXPECT_EQ(describe().call_count, 1);
  check(kiln_program_run(program()));
  EXPECT_THAT(read(4), Each(7));
  EXPECT_EQ(downloaded, 0);

  const uint64_t held = statistics().device_bytes;
  buffer_.reset();
  EXPECT_EQ(statistics().device_bytes, held);
  check(kiln_program_reset(program()));
  EXPECT_LT(statistics().device_bytes, held);
  EXPECT_THAT(kiln_program_reset(nullptr), is_invalid("program is NULL"));
}

TEST_F(Programs, KeepEveryHazardAmongMoreRangesThanTheyTrack) {
  constexpr size_t kCalls = 600;
  buffer_ = make_buffer(context(), 2 * (kCalls + 1) * sizeof(Slot));
  const PlanHandle plan = plan_sum(1);
  const auto record = [&](size_t a, size_t y) {
    const kiln_elementwise_views views = {.a = view(a), .b = view(a), .y = view(y)};
    check(kiln_elementwise_record(program(), plan.get(), &views));
  };
  for (size_t count = 250; count < kCalls; count += count < 260 ? 1 : 100) {
    check(kiln_program_reset(program()));
    for (size_t i = count; i > 0; --i) record(0, 2 * i);
    EXPECT_LE(describe().barrier_count, count / 256);
    record(2, 1);
    EXPECT_TRUE(barriers().back()) << count;
  }
}

TEST_F(Programs, ShareAFewAllocationsForTheirCounters) {
  const uint64_t before = statistics().allocations;
  for (int round = 0; round < 3; ++round) {
    std::vector<ProgramHandle> programs(200);
    for (ProgramHandle& each : programs) each = make_program(context());
  }
  EXPECT_EQ(statistics().allocations, before + 3);
}

TEST_F(Programs, SeeAndShowTheBytesOfAMappedBuffer) {
  add(1, 2, 3);
  check(kiln_program_submit(program()));
  fill(4, -4);
  void* data = nullptr;
  EXPECT_THAT(kiln_buffer_map(buffer_.get(), nullptr), is_invalid("data is NULL"));
  const kiln_status status = kiln_buffer_map(buffer_.get(), &data);
  ASSERT_EQ(status, device().has_unified_memory ? KILN_OK : KILN_UNSUPPORTED);
  if (status != KILN_OK) return;

  Slot* slots = static_cast<Slot*>(data);
  EXPECT_THAT(slots[3], Each(3));
  EXPECT_THAT(slots[4], Each(-4));
  slots[1].fill(40);
  check(kiln_program_run(program()));
  EXPECT_THAT(slots[3], Each(42));
  check(kiln_buffer_map(buffer_.get(), &data));
  EXPECT_EQ(data, slots);
}

TEST_F(Programs, StatisticsFollowDeviceMemory) {
  constexpr uint64_t kSize = 1 << 20;
  const kiln_statistics before = statistics();
  BufferHandle buffer = make_buffer(context(), kSize);
  const kiln_statistics during = statistics();
  buffer.reset();
  EXPECT_GE(during.device_bytes, before.device_bytes + kSize);
  EXPECT_EQ(during.allocations, before.allocations + 1);
  EXPECT_EQ(statistics().device_bytes, before.device_bytes);
  EXPECT_EQ(statistics().peak_device_bytes, during.device_bytes);
}

}  // namespace
}  // namespace kiln::test
