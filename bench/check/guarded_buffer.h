// A device tensor between two guard zones of NaNs: stray writes change them, and stray reads spoil results.
#pragma once

#include <span>
#include <string>

#include "kiln/kiln.hpp"

namespace kiln::bench {

class GuardedBuffer {
 public:
  // The tensor's contents are undefined until it is written or poisoned.
  GuardedBuffer(kiln_context* context, std::string name, size_t size);

  const std::string& name() const { return name_; }
  size_t size() const { return size_; }
  kiln_view view() const;

  void write(std::span<const uint8_t> bytes);
  void read(std::span<uint8_t> bytes) const;
  // Fills the tensor with bytes that are NaN both as f16 and as f32.
  void poison();
  // Throws if anything has written to a guard zone.
  void check_guards() const;

 private:
  void poison_range(size_t begin, size_t end);

  std::string name_;
  size_t size_;
  BufferHandle buffer_;
};

}  // namespace kiln::bench
