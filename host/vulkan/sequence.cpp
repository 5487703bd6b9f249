#include "host/vulkan/sequence.h"

#include <cstring>

#include "host/vulkan/memory.h"

namespace kiln::vulkan {

void RecordedSequence::record_dispatches(const Script& script, size_t first, size_t end,
                                         VkCommandBuffer commands) {
  if (!timestamps_) {
    encoder_.encode(script, first, end, commands);
    return;
  }
  if (first == 0) timestamps_->start(commands);
  for (size_t i = first; i < end; ++i) {
    encoder_.encode(script, i, i + 1, commands);
    timestamps_->mark(commands, i);
  }
}

void RecordedSequence::record_ending(Commands& commands) {
  uint64_t size = 0;
  for (const Download& download : downloads_) size += download.source.size;
  if (size != 0) {
    downloaded_.emplace(device_, size, Allocation::Place::kHost);
    commands.barrier(kAllWork, kCopies);
  }
  for (uint64_t at = 0; const auto& [source, destination] : downloads_) {
    commands.copy(buffer_of(source), downloaded_->buffer(), {source.offset, at, source.size});
    at += source.size;
  }
  // On unified memory the host may read any buffer that it has mapped.
  if (size != 0 || device_.physical().description.has_unified_memory) commands.barrier(kAllWork, kHostReads);
}

RecordedSequence::RecordedSequence(const Device& device, Queue& queue, const Script& script)
    : device_(device), queue_(queue), downloads_(script.downloads), encoder_(device) {
  if (script.is_timed) timestamps_.emplace(device, script.dispatches.size());
  size_t first = 0;
  do {
    const size_t end = script.advance({.next = first}, script.work_budget).next;
    Commands& commands = commands_.emplace_front(device);
    commands.begin(kKernels);
    record_dispatches(script, first, end, commands.handle());
    if (end == script.dispatches.size()) record_ending(commands);
    commands.end();
    submissions_.push_back({commands.handle(), std::make_shared<Fence>(device)});
    first = end;
  } while (first < script.dispatches.size());
}

RecordedSequence::~RecordedSequence() {
  for (const Submission& submission : submissions_) submission.fence->wait();
}

void RecordedSequence::wait() {
  // A fence also covers all that was submitted before it.
  device_.check(submissions_.back().fence->wait(), "run a program");
  if (timestamps_) timestamps_->fetch();
  for (uint64_t at = 0; const auto& [source, destination] : downloads_) {
    std::memcpy(destination, downloaded_->mapped() + at, source.size);
    at += source.size;
  }
}

}  // namespace kiln::vulkan
