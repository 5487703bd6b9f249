// The calls of one layer of a decoder with qwen3-0.6b's shapes, on buffers that a backend owns.
#pragma once

#include <forward_list>
#include <functional>
#include <vector>

#include "bench/overhead/vulkan_app.h"

namespace kiln::bench {

class Layer {
 public:
  struct Call {
    const char* role;
    std::function<PlanHandle()> make_plan;
    std::function<kiln_status(kiln_program*)> record;
  };

  // The tensors are never filled, so the calls are for recording and not for running.
  Layer(const VulkanApp& app, kiln_context* context, uint32_t rows, kiln_path path);

  const std::vector<Call>& calls() const { return calls_; }

 private:
  kiln_view tensor(uint64_t size);
  template <class Desc, class Views>
  void add(const char* role, const Desc& desc, Views views,
           kiln_status (*plan)(kiln_context*, const Desc*, const kiln_plan_options*, kiln_plan**),
           kiln_status (*record)(kiln_program*, const kiln_plan*, const Views*));
  void add_conv1x1(const char* role, uint32_t outputs, uint32_t inputs, kiln_conv1x1_desc desc,
                   kiln_conv1x1_views views);
  void add_attention(kiln_view qkv, kiln_view y);

  const VulkanApp& app_;
  kiln_context* context_;
  uint32_t rows_;
  kiln_plan_options options_;
  std::forward_list<vulkan::Allocation> allocations_;
  std::vector<BufferHandle> buffers_;
  std::vector<PlanHandle> plans_;
  std::vector<Call> calls_;
};

}  // namespace kiln::bench
