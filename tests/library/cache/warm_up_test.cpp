// Many plans at once, and what a context remembers of its compiles.
#include <condition_variable>
#include <thread>

#include "tests/library/cache/fixture.h"
#include "tests/library/support/words.h"

namespace kiln::test {
namespace {

class WarmUp : public CacheFixture {
 protected:
  // Four pipelines of one variant, each asked for by three neighbours.
  WarmUp() {
    for (const char* types : {"", "a_type=f32", "b_type=f32", "y_type=f32"}) {
      recipes_.push_back(recipe_of(std::string("elementwise rows=2 columns=40 ") + types));
      requests_.insert(requests_.end(), 3, recipes_.back().plan.with(&portable_));
    }
    driver_.compiles = 0;
  }

  kiln_status warm_up(uint32_t threads, kiln_plan** plans = nullptr) const {
    return kiln_warm_up(context_.get(), requests_.data(), requests_.size(), threads, plans);
  }

  kiln_status plan_first() const {
    PlanHandle plan;
    return recipes_[0].plan(context_.get(), &portable_, out(plan));
  }

  const kiln_plan_options portable_ = {.path = KILN_PATH_NOSUBGROUP};
  bench::Recipes recipes_;
  std::vector<kiln_plan_request> requests_;
  ContextHandle context_ = driver_.open(options_);
};

TEST_F(WarmUp, CompilesEachPipelineOnceAndAllSideBySide) {
  std::mutex mutex;
  std::condition_variable arrival;
  size_t arrived = 0;
  driver_.on_compile = [&] {
    std::unique_lock lock(mutex);
    ++arrived;
    arrival.notify_all();
    const bool met = arrival.wait_for(lock, std::chrono::seconds(30), [&] { return arrived == 4; });
    return met ? VK_SUCCESS : VK_ERROR_UNKNOWN;
  };
  const size_t modules = driver_.modules();
  ASSERT_THAT(warm_up(4), is_ok());
  ASSERT_THAT(warm_up(0), is_ok());
  EXPECT_EQ(driver_.compiles, 4);
  EXPECT_EQ(driver_.modules() - modules, 1);
  EXPECT_FALSE(driver_.shared_a_cache);

  // What every thread compiled is in the cache.
  context_ = open_bytes(exported(context_));
  ASSERT_THAT(warm_up(4), is_ok());
  EXPECT_EQ(driver_.compiles, 4);
  EXPECT_EQ(pipelines_of(context_), 0);
}

TEST_F(WarmUp, WithOneThreadStartsNoOther) {
  driver_.on_compile = [caller = std::this_thread::get_id()] {
    return std::this_thread::get_id() == caller ? VK_SUCCESS : VK_ERROR_UNKNOWN;
  };
  EXPECT_THAT(warm_up(1), is_ok());
}

TEST_F(WarmUp, GivesEachRequestItsOwnPlan) {
  const std::array shapes = {"softmax columns=9", kFirstShape, "rms_norm channels=24", "convert channels=8"};
  recipes_.clear();
  requests_.clear();
  for (const char* shape : shapes)
    requests_.push_back(recipes_.emplace_back(recipe_of(shape)).plan.with(&portable_));
  std::array<kiln_plan*, shapes.size()> plans{};
  ASSERT_THAT(warm_up(0, plans.data()), is_ok());
  const size_t compiles = driver_.compiles;
  for (size_t i = 0; i < shapes.size(); ++i) {
    Call call(context_.get(), shapes[i]);
    call.plan.reset(plans[i]);
    ASSERT_THAT(kiln_program_run(call.program().get()), is_ok());
    EXPECT_EQ(call.fault(), "") << shapes[i];
  }
  EXPECT_EQ(driver_.compiles, compiles);
}

TEST_F(WarmUp, FailsAsItsFirstBadRequestAndGivesNoPlan) {
  std::vector<kiln_plan*> plans(requests_.size());
  const kiln_elementwise_desc blank{};
  requests_[9].op = "transpose";
  EXPECT_THAT(warm_up(2, plans.data()), is_invalid("request 9: there is no op \"transpose\""));
  requests_[7].op = nullptr;
  EXPECT_THAT(warm_up(2, plans.data()), is_invalid("request 7: op is NULL"));
  requests_[5].desc = nullptr;
  EXPECT_THAT(warm_up(2, plans.data()), is_invalid("request 5: desc is NULL"));
  requests_[2].desc = &blank;
  EXPECT_THAT(warm_up(2, plans.data()), is_invalid("request 2: "));
  EXPECT_THAT(plans, testing::Each(nullptr));

  EXPECT_THAT(kiln_warm_up(nullptr, nullptr, 0, 0, nullptr), is_invalid("context is NULL"));
  EXPECT_THAT(kiln_warm_up(context_.get(), nullptr, 1, 0, nullptr), is_invalid("requests is NULL"));
  EXPECT_THAT(kiln_warm_up(context_.get(), nullptr, 0, 0, nullptr), is_ok());
}

TEST_F(WarmUp, AFailedCompileIsRememberedButNotSaved) {
  driver_.on_compile = [] { return VK_ERROR_UNKNOWN; };
  EXPECT_THAT(warm_up(2), has_outcome(KILN_DEVICE_FAILURE, "request 0: "));
  driver_.on_compile = nullptr;
  EXPECT_THAT(plan_first(), has_outcome(KILN_DEVICE_FAILURE, "compile"));
  EXPECT_EQ(driver_.compiles, 4);

  context_ = open_bytes(exported(context_));
  EXPECT_THAT(plan_first(), is_ok());
  EXPECT_EQ(pipelines_of(context_), 1);
}

TEST_F(WarmUp, ALackOfMemoryIsNotRemembered) {
  driver_.on_compile = [] { return VK_ERROR_OUT_OF_HOST_MEMORY; };
  EXPECT_THAT(warm_up(2), has_outcome(KILN_OUT_OF_MEMORY, "request 0: "));
  driver_.on_compile = nullptr;
  EXPECT_THAT(warm_up(2), is_ok());
}

TEST_F(WarmUp, AnExportBesideItListsOnlyPipelinesThatItHolds) {
  std::vector<std::string> snapshots;
  std::mutex mutex;
  driver_.on_compile = [&] {
    std::string bytes = exported(context_);
    const std::scoped_lock lock(mutex);
    snapshots.push_back(std::move(bytes));
    return VK_SUCCESS;
  };
  ASSERT_THAT(warm_up(2), is_ok());
  driver_.on_compile = nullptr;
  for (const std::string& bytes : snapshots) {
    driver_.compiles = 0;
    context_ = open_bytes(bytes);
    ASSERT_THAT(warm_up(2), is_ok());
    EXPECT_EQ(driver_.compiles, pipelines_of(context_));
  }
}

TEST_F(WarmUp, AProbeThatDoesNotCompileCostsOnlyTheMatrices) {
  if (kiln_context_device(context_.get())->path_obstacles[KILN_PATH_COOPMAT] != nullptr)
    GTEST_SKIP() << "the device has no matrices";
  driver_.on_compile = [] { return VK_ERROR_UNKNOWN; };
  context_ = driver_.open(options_);
  driver_.on_compile = nullptr;
  EXPECT_THAT(kiln_context_device(context_.get())->path_obstacles[KILN_PATH_COOPMAT], HasSubstr("compile"));
  expect_right_result(context_, "conv1x1 m=1 n=16 k=32", KILN_PATH_AUTO);
}

}  // namespace
}  // namespace kiln::test
