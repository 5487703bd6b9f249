#include "bench/check/guarded_buffer.h"

#include <algorithm>
#include <vector>

#include "bench/support/arithmetic.h"
#include "bench/support/error.h"

namespace kiln::bench {
namespace {

constexpr size_t kGuardSize = 4096;
constexpr size_t kLargestWrite = size_t{8} << 20;

size_t buffer_size(size_t tensor_size) { return round_up(tensor_size, 4) + 2 * kGuardSize; }

// The poison for `size` bytes at `offset`. No arithmetic produces this NaN, so a stray NaN shows too.
std::span<const uint8_t> poison_at(size_t offset, size_t size) {
  static const std::vector<uint8_t> pattern = [] {
    std::vector<uint8_t> bytes(kLargestWrite + 1, 0x7f);
    for (size_t i = 0; i < bytes.size(); i += 2) bytes[i] = 0xf5;
    return bytes;
  }();
  return std::span(pattern).subspan(offset % 2, size);
}

}  // namespace

GuardedBuffer::GuardedBuffer(kiln_context* context, std::string name, size_t size)
    : name_(std::move(name)), size_(size) {
  check(kiln_buffer_create(context, buffer_size(size), out(buffer_)));
  poison_range(0, kGuardSize);
  poison_range(kGuardSize + size, buffer_size(size));
}

kiln_view GuardedBuffer::view() const { return {buffer_.get(), kGuardSize}; }

void GuardedBuffer::write(std::span<const uint8_t> bytes) {
  check(kiln_buffer_write(buffer_.get(), kGuardSize, bytes.data(), bytes.size()));
}

void GuardedBuffer::read(std::span<uint8_t> bytes) const {
  check(kiln_buffer_read(buffer_.get(), kGuardSize, bytes.data(), bytes.size()));
}

void GuardedBuffer::poison() { poison_range(kGuardSize, kGuardSize + size_); }

void GuardedBuffer::poison_range(size_t begin, size_t end) {
  for (size_t offset = begin; offset < end; offset += kLargestWrite) {
    const auto bytes = poison_at(offset, std::min(kLargestWrite, end - offset));
    check(kiln_buffer_write(buffer_.get(), offset, bytes.data(), bytes.size()));
  }
}

void GuardedBuffer::check_guards() const {
  for (const size_t offset : {size_t{0}, kGuardSize + size_}) {
    std::vector<uint8_t> guard(kGuardSize);
    check(kiln_buffer_read(buffer_.get(), offset, guard.data(), guard.size()));
    if (!std::ranges::equal(guard, poison_at(offset, kGuardSize))) {
      throw Error(Outcome::kFailed, fmt::format("the call wrote {} of {}",
                                                offset == 0 ? "before the start" : "past the end", name_));
    }
  }
}

}  // namespace kiln::bench
