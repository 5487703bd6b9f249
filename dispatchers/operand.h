// An op's tensors, and how they lie in the caller's buffers.
#pragma once

#include <cstdint>
#include <initializer_list>
#include <span>

#include "kiln/plan.h"

namespace kiln {

struct Operand {
  uint64_t rows() const { return (size - row_size) / stride + 1; }

  const char* name = "";
  uint64_t size = 0;  // Bytes from the first to the last; 0 where an optional tensor is absent.
  uint64_t row_size = size;
  uint64_t stride = row_size;
  bool has_rows = false;  // A placement may give it a stride.
  uint32_t element_size = KILN_VIEW_ALIGNMENT;
  uint32_t alignment = KILN_VIEW_ALIGNMENT;  // Of its view's offset.
  bool written = false;
  uint32_t in_place_of = 0;  // A bit for each input that may be the very same bytes as this output.
  bool is_scratch = false;
  kiln_type type = KILN_TYPE_NONE;
};

// `shape` ends with a row's elements. Absent with KILN_TYPE_NONE. KILN_TYPE_F32 also measures int32.
Operand input(const char* name, kiln_type type, std::initializer_list<uint64_t> shape);
Operand output(const char* name, kiln_type type, std::initializer_list<uint64_t> shape);
// Rows x channels in `layout`, of which only KILN_LAYOUT_ROWS takes a stride.
Operand in_layout(Operand operand, kiln_layout layout);
// One int32 for each of `count` items, which slices may divide.
Operand integers(const char* name, uint64_t count);

// Applies the caller's placements. Throws if one breaks a rule.
void place(std::span<Operand> operands, const kiln_plan_options& options);

// Whether two tensors of one buffer share no byte. Interleaved rows count only if their strides are equal.
bool are_apart(const Operand& first, uint64_t first_offset, const Operand& second, uint64_t second_offset);

}  // namespace kiln
