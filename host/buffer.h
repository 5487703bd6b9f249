// Device memory with checked bounds.
#pragma once

#include <memory>
#include <span>
#include <string_view>

#include "host/context.h"

namespace kiln {

class Buffer : public std::enable_shared_from_this<Buffer> {
 public:
  Buffer(std::shared_ptr<Context> context, uint64_t size);
  // The first `size` bytes of memory that other buffers may name too.
  Buffer(std::shared_ptr<Context> context, std::shared_ptr<Memory> memory, uint64_t size);

  const Context& context() const { return *context_; }
  // Kiln's own buffers are padded to whole words; a caller's is not.
  uint64_t bindable_size() const { return bindable_size_; }
  const Memory& memory() const { return *memory_; }

  void write(uint64_t offset, std::span<const std::byte> bytes);
  void read(uint64_t offset, std::span<std::byte> bytes);
  std::byte* map() { return memory_->map(); }
  // Throws, naming `what`, unless the range lies inside the buffer.
  void check_range(std::string_view what, uint64_t offset, uint64_t size) const;

 private:
  std::shared_ptr<Context> context_;
  uint64_t size_;
  uint64_t bindable_size_;
  std::shared_ptr<Memory> memory_;
};

struct View {
  Buffer* buffer = nullptr;  // Null where the tensor is absent.
  uint64_t offset = 0;
};

}  // namespace kiln
