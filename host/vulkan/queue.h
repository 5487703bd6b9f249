// The one way to the device's queue. It keeps runs, writes and reads in the order asked for.
#pragma once

#include <array>
#include <atomic>
#include <memory>
#include <mutex>
#include <optional>
#include <vector>

#include "host/vulkan/fence.h"
#include "host/vulkan/staging.h"

namespace kiln::vulkan {

struct Submission {
  VkCommandBuffer commands;
  std::shared_ptr<Fence> fence;
};

// Writes gather in one slot of a ring, which leaves with the next submission or as soon as it is full.
class Queue {
 public:
  explicit Queue(const Device& device);

  // Submits them in turn, with no other's work between. Throws only if one was not submitted; the wait for
  // them reports any validation finding.
  void submit(std::span<const Submission> submissions);

  // `start` names the memory and an offset. A write waits for the device only while the whole ring is in
  // flight.
  void write(Copy start, std::span<const std::byte> bytes);
  void read(Copy start, std::span<std::byte> bytes);
  // Waits for all earlier writes and runs, and shows the host what they wrote.
  void finish();

  // Drops the writes to `memory` that have not left, and waits for those that have.
  void forget(const Memory& memory) noexcept;

 private:
  struct Slot {
    explicit Slot(const Device& device)
        : staging(device, Staging::Direction::kUpload), own_fence(std::make_shared<Fence>(device)) {}
    Slot(const Slot&) = delete;
    Slot& operator=(const Slot&) = delete;
    ~Slot() { carrier->wait(run); }

    Staging staging;
    std::shared_ptr<Fence> own_fence;
    // The submission that took it last, and that submission's place in the queue.
    std::shared_ptr<Fence> carrier = own_fence;
    uint64_t run = 0;
    uint64_t departure = 0;
  };

  // These two need the lock. `commands` may be null.
  void submit_with_writes(VkCommandBuffer commands, const std::shared_ptr<Fence>& fence);
  Slot& free_slot();
  // Needs the read lock.
  void fetch(std::span<const Copy> copies, const char* action);

  const Device& device_;

  std::mutex mutex_;
  std::array<Slot, 3> ring_;
  uint64_t departures_ = 0;
  Slot* filling_ = nullptr;
  size_t filled_ = 0;
  std::vector<Copy> writes_;

  // Apart, so that a thread waiting for its read holds up no submission.
  std::mutex read_mutex_;
  Staging read_staging_;
  std::shared_ptr<Fence> read_fence_;
};

// A device's Queue, if it has one. A borrowed queue serves one thread until `end`, and gets its staging
// memory only if it is used.
class QueueAccess {
 public:
  explicit QueueAccess(const Device& device);

  // These two throw KILN_UNSUPPORTED, naming `action`, without a queue.
  void require(const char* action) const;
  Queue& get(const char* action);
  Queue* if_used() { return queue_ ? &*queue_ : nullptr; }
  void end();

  uint64_t new_memory_id() { return ++memory_ids_; }

 private:
  const Device& device_;
  bool has_queue_;
  std::optional<Queue> queue_;
  std::atomic<uint64_t> memory_ids_ = 0;
};

}  // namespace kiln::vulkan
