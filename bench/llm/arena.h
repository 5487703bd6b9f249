// Device memory for many tensors, in few buffers and with no room to spare.
#pragma once

#include <span>
#include <vector>

#include "kiln/kiln.hpp"

namespace kiln::bench {

class Arena {
 public:
  struct Request {
    kiln_view* view;  // Stays absent if `size` is 0.
    size_t size;
  };

  explicit Arena(kiln_context* context) : context_(context) {}

  // Fills in the views, which live as long as the arena.
  void allocate(std::span<const Request> requests);
  // The sum of the sizes asked for.
  size_t size() const { return size_; }

 private:
  kiln_context* context_;
  std::vector<BufferHandle> buffers_;
  size_t size_ = 0;
};

// With no bytes, the view may be absent.
void write_view(kiln_view view, std::span<const uint8_t> bytes);

}  // namespace kiln::bench
