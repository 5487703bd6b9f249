// One or more sources, read as one matrix.
#pragma once

#include <span>
#include <vector>

#include "dispatchers/weights/source.h"

namespace kiln {

class WeightStack {
 public:
  // Checks each source, and that they agree. Their arrays must outlive this object.
  explicit WeightStack(std::span<const kiln_weight_source> sources);

  const WeightLayout& layout() const { return layout_; }
  // The source that holds `output`, and that output's number there.
  std::pair<const WeightSource&, uint32_t> locate(uint32_t output) const;

 private:
  std::vector<WeightSource> sources_;
  std::vector<uint32_t> ends_;  // One past each source's last output.
  WeightLayout layout_;
};

}  // namespace kiln
