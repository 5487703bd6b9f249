// The one way to the device's queue. It keeps runs, writes and reads in the order asked for.
#pragma once

#include <array>
#include <atomic>
#include <memory>
#include <mutex>
#include <vector>

#include "host/vulkan/fence.h"
#include "host/vulkan/staging.h"

namespace kiln::vulkan {

// Writes gather in one slot of a ring, which leaves with the next submission or as soon as it is full.
class Queue {
 public:
  explicit Queue(const Device& device);

  // Throws only if the work was not submitted; the wait for it reports any validation finding.
  void submit(VkCommandBuffer commands, const std::shared_ptr<Fence>& fence);

  // `start` names the memory and an offset. A write waits for the device only while the whole ring is in
  // flight.
  void write(Copy start, std::span<const std::byte> bytes);
  void read(Copy start, std::span<std::byte> bytes);

  uint64_t new_memory_id() { return ++memory_ids_; }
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

  const Device& device_;
  std::atomic<uint64_t> memory_ids_ = 0;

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

}  // namespace kiln::vulkan
