// The backend: a device, Kiln's own or the caller's, and what its programs share.
#pragma once

#include "host/counters.h"
#include "host/vulkan/compiler.h"
#include "host/vulkan/memory.h"

namespace kiln::vulkan {

class OpenDevice final : public Backend {
 public:
  OpenDevice(std::shared_ptr<Instance> instance, const PhysicalDevice& physical, Statistics& statistics,
             const BorrowedHandles& borrowed = {});

  std::unique_ptr<Memory> allocate(uint64_t size) override;
  Compiler& compiler() override { return compiler_; }
  CounterPool& counters() override { return counters_; }
  void require_queue(const char* action) const override { queue_.require(action); }
  std::unique_ptr<Sequence> record(const Script& script) override;
  std::unique_ptr<Encoder> make_encoder() override;

  // Ends a borrowed queue's loan, and frees the staging memory. No Sequence may be left.
  void give_back_queue() { queue_.end(); }
  std::shared_ptr<Memory> wrap(VkBuffer buffer, uint64_t size);

 private:
  Device device_;
  PipelineCompiler compiler_;
  QueueAccess queue_;
  CounterPool counters_;
  Wraps wraps_;
};

}  // namespace kiln::vulkan
