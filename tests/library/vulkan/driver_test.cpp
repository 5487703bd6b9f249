// Drivers that run out of memory, lose the device or cannot compile, and programs too long for one
// submission.
#include "bench/support/error.h"
#include "tests/library/support/call.h"
#include "tests/library/support/faulty_loader.h"
#include "tests/library/support/refusal.h"

namespace kiln::test {
namespace {

using bench::check;
using testing::HasSubstr;

// A user's whole visit: it doubles a number three times, in three submissions. Each step is tried twice, and
// the visit ends at one that fails both times.
class Visit {
 public:
  explicit Visit(bool validate) {
    const kiln_context_options options = {
        .device = test_context_options().device, .validate = validate, .work_budget = 1};
    const kiln_elementwise_desc desc = {
        .rows = 1, .columns = 4, .a_type = KILN_TYPE_F32, .b_type = KILN_TYPE_F32};
    const std::array<float, 4> ones = {1, 1, 1, 1};
    step([&] { return kiln_vulkan_open(FaultyLoader::entry(), &options, out(context_)); });
    // Nothing is left of a context that failed to open, and the rest takes long to compile.
    if (!failures.empty()) return;
    goes_on = true;
    step([&] { return kiln_buffer_create(context_.get(), sizeof ones, out(buffer_)); });
    step([&] { return kiln_elementwise_plan(context_.get(), &desc, nullptr, out(plan_)); });
    step([&] { return kiln_program_create(context_.get(), out(program_)); });
    const kiln_view all = {buffer_.get(), 0};
    const kiln_elementwise_views views = {all, all, all};
    for (int call = 0; call < 3; ++call)
      step([&] { return kiln_elementwise_record(program_.get(), plan_.get(), &views); });
    step([&] { return kiln_program_download(program_.get(), all, &downloaded, sizeof downloaded); });
    step([&] { return kiln_program_enable_timing(program_.get()); });
    // A run that failed may have done part of its work.
    step([&] {
      const kiln_status written = kiln_buffer_write(buffer_.get(), 0, ones.data(), sizeof ones);
      return written != KILN_OK ? written : kiln_program_run(program_.get());
    });
    step([&] { return kiln_buffer_read(buffer_.get(), 0, &read, sizeof read); });
    if (has_ended || !kiln_context_device(context_.get())->has_unified_memory) return;
    void* mapped = nullptr;
    step([&] { return kiln_buffer_map(buffer_.get(), &mapped); });
  }

  std::vector<kiln_status> failures;
  std::string message;  // The latest failure's.
  bool has_ended = false;
  bool goes_on = false;
  float downloaded = 0;
  float read = 0;

 private:
  void step(const std::function<kiln_status()>& call) {
    for (int attempt = 0; attempt < 2 && !has_ended; ++attempt) {
      const kiln_status status = call();
      if (status == KILN_OK) return;
      failures.push_back(status);
      message = kiln_last_error();
    }
    has_ended = true;
  }

  ContextHandle context_;
  BufferHandle buffer_;
  PlanHandle plan_;
  ProgramHandle program_;
};

class Driver : public testing::Test {
 protected:
  // The probe makes the same calls as any program, and takes long to compile.
  Driver() {
    loader_.hide_extension(VK_KHR_COOPERATIVE_MATRIX_EXTENSION_NAME);
    loader_.hide_extension(VK_KHR_PUSH_DESCRIPTOR_EXTENSION_NAME);
  }

  FaultyLoader loader_;
};

TEST_F(Driver, RunningOutOfMemoryAtAnyCallIsAStatusAndLosesNothing) {
  std::set<std::string> failed;
  for (size_t victim = 0;; ++victim) {
    size_t calls = 0;
    std::string name;
    loader_.fault = [&](std::string_view each) {
      if (each == "vkGetFenceStatus" || each == "vkWaitForFences" || calls++ != victim) return VK_SUCCESS;
      name = each;
      return victim % 2 == 0 ? VK_ERROR_OUT_OF_HOST_MEMORY : VK_ERROR_OUT_OF_DEVICE_MEMORY;
    };
    {
      const Visit visit(false);
      SCOPED_TRACE(name + ", call " + std::to_string(victim) + ": " + visit.message);
      ASSERT_EQ(visit.failures, std::vector(name.empty() ? 0 : 1, KILN_OUT_OF_MEMORY));
      ASSERT_EQ(visit.downloaded, visit.goes_on ? 8 : 0);
      ASSERT_EQ(visit.read, visit.downloaded);
    }
    ASSERT_EQ(loader_.live_objects(), 0) << name;
    if (name.empty()) break;
    failed.insert(name);
  }
  EXPECT_THAT(failed, testing::IsSupersetOf({"vkCreateInstance", "vkCreateDevice", "vkAllocateMemory",
                                             "vkCreateComputePipelines", "vkAllocateDescriptorSets",
                                             "vkEndCommandBuffer", "vkQueueSubmit"}));
}

// Validation sees whatever is destroyed or reused while the earlier submissions still run.
TEST_F(Driver, ARunMayFailBetweenItsSubmissions) {
  for (const bool stays_failed : {false, true}) {
    loader_.fault = [stays_failed, submissions = 0](std::string_view name) mutable {
      if (name != "vkQueueSubmit") return VK_SUCCESS;
      ++submissions;
      return submissions == 2 || (stays_failed && submissions > 2) ? VK_ERROR_OUT_OF_DEVICE_MEMORY
                                                                   : VK_SUCCESS;
    };
    const Visit visit(test_context_options().validate);
    EXPECT_THAT(visit.failures, testing::Each(KILN_OUT_OF_MEMORY));
    EXPECT_EQ(visit.downloaded, stays_failed ? 0 : 8);
  }
  EXPECT_EQ(loader_.live_objects(), 0);
}

TEST_F(Driver, LosingTheDeviceAtAnyCallIsAStatus) {
  const std::set<std::string_view> may_lose = {"vkCreateDevice", "vkQueueSubmit", "vkGetQueryPoolResults"};
  for (size_t victim = 0;; ++victim) {
    size_t calls = 0;
    const auto is_lost = [&] { return calls++ >= victim; };
    loader_.fault = [&](std::string_view name) {
      return may_lose.contains(name) && is_lost() ? VK_ERROR_DEVICE_LOST : VK_SUCCESS;
    };
    // A lost device has stopped, so the real one must too.
    loader_.hooks.vkWaitForFences = [&](auto... args) {
      loader_.real.vkWaitForFences(args...);
      return is_lost() ? VK_ERROR_DEVICE_LOST : VK_SUCCESS;
    };
    loader_.hooks.vkGetFenceStatus = [&](auto...) {
      return calls > victim ? VK_ERROR_DEVICE_LOST : VK_NOT_READY;
    };
    const bool was_noticed = [&] {
      const Visit visit(false);
      if (!visit.has_ended) return false;
      EXPECT_THAT(visit.failures, testing::ElementsAre(KILN_DEVICE_FAILURE, KILN_DEVICE_FAILURE)) << victim;
      EXPECT_THAT(visit.message, HasSubstr("the device was lost"));
      EXPECT_THAT(visit.downloaded, testing::AnyOf(0, 8));
      return true;
    }();
    ASSERT_EQ(loader_.live_objects(), 0);
    if (was_noticed) continue;
    EXPECT_GE(victim, 8);
    break;
  }
}

TEST_F(Driver, AProgramOverTheBudgetGoesOutInSeveralSubmissions) {
  const auto cost_and_submissions = [&](uint64_t budget) {
    kiln_context_options options = test_context_options();
    options.work_budget = budget;
    const ContextHandle context = FaultyLoader::open_context(options);
    Call call(context.get(), "elementwise m=3 c=67");
    const ProgramHandle program = make_program(context.get());
    for (int i = 0; i < 7; ++i) check(call.record(program.get()));
    check(kiln_program_run(program.get()));
    call.reset();
    const size_t before = loader_.calls("vkQueueSubmit");
    check(kiln_program_run(program.get()));
    const size_t submissions = loader_.calls("vkQueueSubmit") - before;
    EXPECT_EQ(call.fault(), "");
    kiln_program_info info{};
    check(kiln_program_describe(program.get(), &info));
    return std::pair(info.dispatches->cost, submissions);
  };
  const auto [cost, submissions] = cost_and_submissions(0);
  EXPECT_EQ(submissions, 1);
  EXPECT_EQ(cost_and_submissions(3 * cost).second, 3);
}

TEST(Counters, StartAtZeroAfterACoopmatRunThatStoppedInsideAGrid) {
  FaultyLoader loader;
  kiln_context_options options = test_context_options();
  options.work_budget = 1;
  const ContextHandle context = FaultyLoader::open_context(options);
  if (const char* obstacle = kiln_context_device(context.get())->path_obstacles[KILN_PATH_COOPMAT])
    GTEST_SKIP() << obstacle;
  Call call(context.get(), "attention queries=1 keys=256 head_size=8", KILN_PATH_COOPMAT);
  ASSERT_EQ(kiln_plan_describe(call.plan.get())->dispatch_count, 1);
  ASSERT_GT(kiln_plan_describe(call.plan.get())->dispatches->workgroups[0], 1);
  const ProgramHandle program = call.program();
  check(kiln_program_run(program.get()));

  loader.fault = [submissions = 0](std::string_view name) mutable {
    return name == "vkQueueSubmit" && ++submissions == 2 ? VK_ERROR_OUT_OF_DEVICE_MEMORY : VK_SUCCESS;
  };
  EXPECT_EQ(kiln_program_run(program.get()), KILN_OUT_OF_MEMORY);
  call.reset();
  check(kiln_program_run(program.get()));
  EXPECT_EQ(call.fault(), "");
}

}  // namespace
}  // namespace kiln::test
