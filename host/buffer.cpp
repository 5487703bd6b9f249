#include "host/buffer.h"

#include "dispatchers/error.h"
#include "dispatchers/rules.h"

namespace kiln {

Buffer::Buffer(std::shared_ptr<Context> context, std::shared_ptr<Memory> memory, uint64_t size)
    : context_(std::move(context)), size_(size), bindable_size_(size), memory_(std::move(memory)) {
  require(size != 0, "a buffer's size must not be 0");
}

Buffer::Buffer(std::shared_ptr<Context> context, uint64_t size) : Buffer(std::move(context), nullptr, size) {
  // Kernels reach a last lone f16 through its whole word.
  bindable_size_ = round_up(checked_size("the buffer", {size}), 4);
  memory_ = context_->backend().allocate(bindable_size_);
}

void Buffer::write(uint64_t offset, std::span<const std::byte> bytes) {
  check_range("the write", offset, bytes.size());
  memory_->write(offset, bytes);
}

void Buffer::read(uint64_t offset, std::span<std::byte> bytes) {
  check_range("the read", offset, bytes.size());
  memory_->read(offset, bytes);
}

void Buffer::check_range(std::string_view what, uint64_t offset, uint64_t size) const {
  require(offset <= size_ && size <= size_ - offset,
          "{} needs {} bytes from offset {}, but its buffer has {}", what, size, offset, size_);
}

}  // namespace kiln
