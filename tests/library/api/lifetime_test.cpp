// Objects that outlive one another, or that threads share.
#include <algorithm>
#include <array>
#include <future>
#include <latch>

#include "tests/library/support/call.h"
#include "tests/library/support/device.h"
#include "tests/library/support/refusal.h"

namespace kiln::test {
namespace {

constexpr const char* kShape = "conv1x1 m=1 n=40 k=64";

enum Object { kContext, kBuffer, kPlan, kProgram };

// Whatever is left after each destruction must still work.
void destroy_in_order(const std::array<Object, 4>& order) {
  ContextHandle context = open_context();
  Call call(context.get(), kShape);
  ProgramHandle program = call.program();
  for (const Object object : order) {
    if (object == kContext) context.reset();
    if (object == kBuffer) call.buffer.reset();
    if (object == kPlan) call.plan.reset();
    if (object == kProgram) program.reset();

    if (call.plan) {
      EXPECT_THAT(kiln_plan_describe(call.plan.get())->dispatches->variant, testing::StartsWith("conv1x1"));
    }
    if (call.buffer && program) call.reset();
    if (program) {
      EXPECT_THAT(kiln_program_run(program.get()), is_ok());
    }
    if (call.buffer && (program || order[0] != kProgram)) {
      EXPECT_EQ(call.fault(), "");
    }
  }
}

TEST(Lifetime, ObjectsMayBeDestroyedInAnyOrder) {
  std::array order = {kContext, kBuffer, kPlan, kProgram};
  do {
    SCOPED_TRACE(testing::PrintToString(order));
    destroy_in_order(order);
  } while (std::ranges::next_permutation(order).found);
}

// Starts them together, and passes on whatever they throw.
void on_eight_threads(const std::function<void(size_t)>& body) {
  std::array<std::future<void>, 8> threads;
  std::latch start(threads.size());
  for (size_t i = 0; i < threads.size(); ++i) {
    threads[i] = std::async(std::launch::async, [&, i] {
      start.arrive_and_wait();
      body(i);
    });
  }
  for (std::future<void>& thread : threads) thread.get();
}

void expect_right_runs(Call& call) {
  const ProgramHandle program = call.program();
  for (int run = 0; run < 5; ++run) {
    call.reset();
    ASSERT_THAT(kiln_program_run(program.get()), is_ok());
    EXPECT_EQ(call.fault(), "");
  }
}

TEST(Threads, ShareAContextAndCompileEachPipelineOnce) {
  const ContextHandle context = open_context();
  const auto pipelines = [&] {
    kiln_statistics statistics{};
    EXPECT_THAT(kiln_context_statistics(context.get(), &statistics), is_ok());
    return statistics.pipelines;
  };
  const uint64_t at_start = pipelines();
  on_eight_threads([&](size_t i) {
    Call call(context.get(), kShape + std::string(i % 2 == 0 ? "" : " bits=8"));
    expect_right_runs(call);
  });
  EXPECT_EQ(pipelines() - at_start, 2);
}

TEST(Threads, ShareAPlan) {
  const ContextHandle context = open_context();
  const Call planned(context.get(), kShape);
  on_eight_threads([&](size_t) {
    Call call(context.get(), kShape);
    const ProgramHandle program = make_program(context.get());
    ASSERT_THAT(planned.record(program.get(), call.views), is_ok());
    ASSERT_THAT(kiln_program_run(program.get()), is_ok());
    EXPECT_EQ(call.fault(), "");
  });
}

TEST(Threads, OpenTheirOwnContextsOnAColdLibrary) {
  on_eight_threads([](size_t) {
    const ContextHandle context = open_context();
    Call call(context.get(), kShape);
    expect_right_runs(call);
  });
}

}  // namespace
}  // namespace kiln::test
