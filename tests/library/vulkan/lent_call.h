// Calls on a borrowed device, with their tensors in the app's own memory.
#pragma once

#include "bench/overhead/vulkan_app.h"
#include "tests/library/support/call.h"
#include "tests/library/support/device.h"

namespace kiln::test {

class LentCall {
 public:
  // `judged` is the same call on a context that can copy. It supplies the inputs and judges the outputs.
  LentCall(const bench::VulkanApp& app, kiln_context* context, Call& judged,
           const kiln_plan_options& options);

  kiln_status record(kiln_program* program) const;
  // A program of this call, so many times.
  ProgramHandle program(int calls = 1) const;
  // Restores the inputs, and fills outputs and scratch with NaNs.
  void reset() const;
  std::string fault() const;

  PlanHandle plan;

 private:
  kiln_context* context_;
  Call& judged_;
  bench::Views views_;
  Bytes start_;
  std::unique_ptr<vulkan::Allocation> memory_;
  BufferHandle buffer_;
};

class Borrowing : public testing::Test {
 protected:
  static constexpr const char* kLinear = "conv1x1 m=3 n=40 k=64";

  // The test device, under the validation layer as the tests are.
  bench::AppOptions app_options() const;
  static ContextHandle borrow(const kiln_vulkan_device& device, kiln_context_options options = {});
  const char* lacks(kiln_path path) const { return kiln_context_device(owned_.get())->path_obstacles[path]; }

  // Runs all of the program, and returns how many submissions that took.
  static size_t run(bench::VulkanApp& app, kiln_program* program, uint64_t budget = 0);
  // Twice in one program, so that validation sees a barrier.
  void expect_right_linear(bench::VulkanApp& app, kiln_context* context, kiln_path path);

  ContextHandle owned_ = open_context({.device = test_context_options().device});
  Call linear_{owned_.get(), kLinear};
};

}  // namespace kiln::test
