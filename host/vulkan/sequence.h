// A script as a command buffer that is recorded once.
#pragma once

#include <optional>
#include <span>

#include "host/vulkan/queue.h"
#include "host/vulkan/timestamps.h"

namespace kiln::vulkan {

class RecordedSequence final : public Sequence {
 public:
  RecordedSequence(const Device& device, Queue& queue, const Script& script);
  ~RecordedSequence() override { fence_->wait(); }

  void submit() override { queue_.submit(commands_.handle(), fence_); }
  void wait() override;
  std::span<const double> dispatch_ends() const override {
    return timestamps_ ? timestamps_->seconds() : std::span<const double>();
  }

 private:
  std::vector<VkDescriptorSet> allocate_sets(std::span<const BoundDispatch> dispatches);
  void record_dispatches(std::span<const BoundDispatch> dispatches);
  void record_downloads();

  const Device& device_;
  Queue& queue_;
  std::vector<Download> downloads_;
  std::optional<Allocation> downloaded_;  // Their bytes, end to end.
  std::optional<Timestamps> timestamps_;
  Owned<VkDescriptorPool> pool_;
  Commands commands_;
  std::shared_ptr<Fence> fence_;
};

}  // namespace kiln::vulkan
