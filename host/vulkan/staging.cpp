#include "host/vulkan/staging.h"

#include <algorithm>

#include "host/hazards.h"

namespace kiln::vulkan {

VkCommandBuffer Staging::commands_for(std::span<const Copy> copies) {
  if (is_recorded_ && std::ranges::equal(copies, recorded_)) return commands_.handle();
  is_recorded_ = false;
  recorded_.clear();
  commands_.begin(kCopies);
  HazardTracker hazards;
  for (const Copy& copy : copies) {
    const Range& range = copy.range;
    if (direction_ == Direction::kUpload) {
      if (hazards.needs_barrier({&range, 1}, 1)) commands_.barrier(kCopies, kCopies);
      commands_.copy(allocation_.buffer(), copy.buffer, {copy.staged_at, range.offset, range.size});
    } else {
      commands_.copy(copy.buffer, allocation_.buffer(), {range.offset, copy.staged_at, range.size});
    }
  }
  if (direction_ == Direction::kDownload) commands_.barrier(kAllWork, kHostReads);
  commands_.end();
  recorded_.assign(copies.begin(), copies.end());
  is_recorded_ = true;
  return commands_.handle();
}

bool Staging::has_commands_for(const Memory& memory) const {
  return std::ranges::any_of(recorded_, [&](const Copy& copy) { return copy.range.memory == &memory; });
}

}  // namespace kiln::vulkan
