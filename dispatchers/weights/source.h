// Reads every encoding of kiln_weight_source as the same rows of values and parameters.
#pragma once

#include <cstdint>
#include <span>

#include "dispatchers/weights/gguf.h"
#include "dispatchers/weights/layout.h"
#include "kiln/weights.h"

namespace kiln {

// The bits of a group's scale and of its second term, in the format's scale_type.
struct GroupParameters {
  uint32_t scale = 0;
  uint32_t term = 0;
};

class WeightSource {
 public:
  // Checks every field and size. The arrays must outlive this object.
  explicit WeightSource(const kiln_weight_source& source);

  const WeightLayout& layout() const { return layout_; }
  // Writes one output's values to the start of `row`: codes, one a byte, or dense floats.
  void read_values(uint32_t output, std::span<uint8_t> row) const;
  // The first is for formats without super-groups, and the second for those with them.
  void read_parameters(uint32_t output, std::span<GroupParameters> groups) const;
  SuperGroup read_super_group(uint32_t output, uint32_t index) const;

 private:
  void check_sizes() const;
  uint64_t row_size() const;
  uint64_t zero_point_row_size() const;
  GroupParameters read_arrays(uint32_t output, uint32_t group) const;
  uint32_t read_parameter(const kiln_array& array, uint64_t index) const;

  kiln_weight_source source_;
  const GgufType* gguf_;  // Null for other encodings.
  WeightLayout layout_;
};

}  // namespace kiln
