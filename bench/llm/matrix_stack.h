// Matrices that one conv1x1 reads as one, on their way into a buffer.
#pragma once

#include <vector>

#include "bench/llm/model.h"
#include "kiln/context.h"

namespace kiln::bench {

class MatrixStack {
 public:
  MatrixStack() = default;
  MatrixStack(std::vector<Matrix> matrices, const Quantisation& quantisation);

  const kiln_weight_format& format() const { return format_; }
  size_t packed_size() const { return packed_size_; }

  // Trades the matrices for a packed copy.
  void pack_on_host();
  // Without such a copy it packs straight into the buffer, which takes unified memory.
  void write_to(kiln_view view) const;

 private:
  std::vector<Matrix> matrices_;
  std::vector<kiln_weight_source> sources_;  // Point into `matrices_`.
  kiln_weight_format format_{};
  size_t packed_size_ = 0;
  std::vector<uint8_t> packed_;
};

}  // namespace kiln::bench
