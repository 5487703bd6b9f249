// A script as command buffers that are recorded once, one for each submission.
#pragma once

#include <forward_list>
#include <optional>
#include <span>

#include "host/vulkan/encoder.h"
#include "host/vulkan/queue.h"
#include "host/vulkan/timestamps.h"

namespace kiln::vulkan {

class RecordedSequence final : public Sequence {
 public:
  RecordedSequence(const Device& device, Queue& queue, const Script& script);
  ~RecordedSequence() override;

  void submit() override { queue_.submit(submissions_); }
  void wait() override;
  std::span<const double> dispatch_ends() const override {
    return timestamps_ ? timestamps_->seconds() : std::span<const double>();
  }

 private:
  void record_dispatches(const Script& script, size_t first, size_t end, VkCommandBuffer commands);
  void record_ending(Commands& commands);

  const Device& device_;
  Queue& queue_;
  std::vector<Download> downloads_;
  std::optional<Allocation> downloaded_;  // Their bytes, end to end.
  std::optional<Timestamps> timestamps_;
  CommandEncoder encoder_;
  std::forward_list<Commands> commands_;
  // Each has its own fence, since a later one may fail to go out.
  std::vector<Submission> submissions_;
};

}  // namespace kiln::vulkan
