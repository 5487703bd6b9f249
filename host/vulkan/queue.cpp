#include "host/vulkan/queue.h"

#include <algorithm>
#include <cstring>

#include "dispatchers/error.h"
#include "dispatchers/rules.h"

namespace kiln::vulkan {
namespace {

// Copy engines are fastest on aligned sources.
constexpr size_t kStagedAlignment = 16;

}  // namespace

Queue::Queue(const Device& device)
    : device_(device),
      ring_{Slot(device), Slot(device), Slot(device)},
      read_staging_(device, Staging::Direction::kDownload),
      read_fence_(std::make_shared<Fence>(device)) {}

void Queue::submit_with_writes(VkCommandBuffer commands, const std::shared_ptr<Fence>& fence) {
  std::array<VkCommandBuffer, 2> batch{};
  size_t count = 0;
  if (!writes_.empty()) batch[count++] = filling_->staging.commands_for(writes_);
  if (commands != VK_NULL_HANDLE) batch[count++] = commands;
  if (const VkResult result = fence->submit({batch.data(), count}); result != VK_SUCCESS) {
    device_.check(result, "submit commands");
  }
  if (filling_ == nullptr) return;
  filling_->carrier = fence;
  filling_->run = fence->latest_run();
  filling_->departure = ++departures_;
  filling_ = nullptr;
  filled_ = 0;
  writes_.clear();
}

void Queue::submit(std::span<const Submission> submissions) {
  const std::scoped_lock lock(mutex_);
  for (const auto& [commands, fence] : submissions) submit_with_writes(commands, fence);
}

// The first free slot rather than the next, so that a steady loop finds its commands already recorded.
Queue::Slot& Queue::free_slot() {
  for (Slot& slot : ring_) {
    if (slot.carrier->has_ended(slot.run)) return slot;
  }
  Slot& oldest = *std::ranges::min_element(ring_, {}, &Slot::departure);
  device_.check(oldest.carrier->wait(oldest.run), "write to a buffer");
  return oldest;
}

void Queue::write(Copy start, std::span<const std::byte> bytes) {
  while (!bytes.empty()) {
    const std::scoped_lock lock(mutex_);
    if (filling_ == nullptr) filling_ = &free_slot();
    start.range.size = std::min(bytes.size(), Staging::kSize - filled_);
    start.staged_at = filled_;
    // A slot is already full only if its submission failed.
    if (start.range.size != 0) writes_.push_back(start);
    std::memcpy(filling_->staging.bytes() + filled_, bytes.data(), start.range.size);
    filled_ = round_up(filled_ + start.range.size, kStagedAlignment);
    if (filled_ == Staging::kSize) submit_with_writes(VK_NULL_HANDLE, filling_->own_fence);
    start.range.offset += start.range.size;
    bytes = bytes.subspan(start.range.size);
  }
}

void Queue::fetch(std::span<const Copy> copies, const char* action) {
  // A failed wait may have left the commands in flight.
  device_.check(read_fence_->wait(), action);
  const Submission submission = {read_staging_.commands_for(copies), read_fence_};
  submit({&submission, 1});
  device_.check(read_fence_->wait(), action);
}

void Queue::finish() {
  const std::scoped_lock lock(read_mutex_);
  fetch({}, "wait for the device");
}

void Queue::read(Copy start, std::span<std::byte> bytes) {
  const std::scoped_lock lock(read_mutex_);
  while (!bytes.empty()) {
    start.range.size = std::min(bytes.size(), Staging::kSize);
    fetch({&start, 1}, "read a buffer");
    std::memcpy(bytes.data(), read_staging_.bytes(), start.range.size);
    start.range.offset += start.range.size;
    bytes = bytes.subspan(start.range.size);
  }
}

void Queue::forget(const Memory& memory) noexcept {
  const std::scoped_lock lock(mutex_);
  std::erase_if(writes_, [&](const Copy& copy) { return copy.range.memory == &memory; });
  for (Slot& slot : ring_) {
    if (slot.staging.has_commands_for(memory)) slot.carrier->wait(slot.run);
  }
}

QueueAccess::QueueAccess(const Device& device)
    : device_(device), has_queue_(device.queue() != VK_NULL_HANDLE) {
  if (!device.is_borrowed()) queue_.emplace(device);
}

void QueueAccess::require(const char* action) const {
  require_support(has_queue_, "cannot {}: a borrowed context submits nothing (see kiln_vulkan_record)",
                  action);
}

Queue& QueueAccess::get(const char* action) {
  require(action);
  return queue_ ? *queue_ : queue_.emplace(device_);
}

void QueueAccess::end() {
  queue_.reset();
  has_queue_ = false;
}

}  // namespace kiln::vulkan
