#include "bench/llm/arena.h"

#include "bench/support/arithmetic.h"
#include "bench/support/error.h"

namespace kiln::bench {
namespace {

// Both suit every device.
constexpr size_t kAlignment = 256;
constexpr size_t kLargestSharedBuffer = size_t{1} << 30;

}  // namespace

void Arena::allocate(std::span<const Request> requests) {
  while (!requests.empty()) {
    size_t count = 0;
    size_t end = 0;
    for (const auto& [view, size] : requests) {
      if (end != 0 && end + size > kLargestSharedBuffer) break;
      if (size != 0) view->offset = end;
      end += round_up(size, kAlignment);
      size_ += size;
      ++count;
    }
    if (end != 0) check(kiln_buffer_create(context_, end, out(buffers_.emplace_back())));
    for (const auto& [view, size] : requests.first(count)) {
      if (size != 0) view->buffer = buffers_.back().get();
    }
    requests = requests.subspan(count);
  }
}

void write_view(kiln_view view, std::span<const uint8_t> bytes) {
  if (!bytes.empty()) check(kiln_buffer_write(view.buffer, view.offset, bytes.data(), bytes.size()));
}

}  // namespace kiln::bench
