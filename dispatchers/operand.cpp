#include "dispatchers/operand.h"

#include <algorithm>
#include <string>
#include <string_view>

#include "dispatchers/error.h"
#include "dispatchers/rules.h"

namespace kiln {
namespace {

Operand& find_operand(std::span<Operand> operands, std::string_view name) {
  const auto found = std::ranges::find(operands, name, &Operand::name);
  if (found != operands.end()) return *found;
  std::string known;
  for (const Operand& operand : operands)
    known += fmt::format("{}{}", known.empty() ? "" : ", ", operand.name);
  throw Error(KILN_INVALID, fmt::format("there is no view {} to place; the op has {}", name, known));
}

void set_stride(Operand& operand, uint64_t stride) {
  require(operand.has_rows, "{} has no rows, so it takes no row_stride", operand.name);
  require(stride >= operand.row_size && stride % operand.element_size == 0,
          "{}: row_stride must be a multiple of {} and at least a row's {} bytes, not {}", operand.name,
          operand.element_size, operand.row_size, stride);
  const uint64_t rows = operand.rows();
  if (rows == 1) return;
  operand.size = checked_size(operand.name, {rows - 1, stride}) + operand.row_size;
  operand.stride = stride;
}

}  // namespace

Operand input(const char* name, kiln_type type, std::initializer_list<uint64_t> shape) {
  if (type == KILN_TYPE_NONE) return {.name = name};
  const uint64_t size = checked_size(name, {checked_size(name, shape), element_size(type)});
  return {.name = name,
          .size = size,
          .row_size = size == 0 ? 0 : std::rbegin(shape)[0] * element_size(type),
          .has_rows = shape.size() > 1,
          .element_size = element_size(type),
          .type = type};
}

Operand output(const char* name, kiln_type type, std::initializer_list<uint64_t> shape) {
  Operand operand = input(name, type, shape);
  operand.written = true;
  return operand;
}

Operand in_layout(Operand operand, kiln_layout layout) {
  operand.has_rows = layout == KILN_LAYOUT_ROWS;
  return operand;
}

Operand integers(const char* name, uint64_t count) {
  Operand operand = input(name, KILN_TYPE_F32, {count, 1});
  operand.has_rows = false;
  return operand;
}

void place(std::span<Operand> operands, const kiln_plan_options& options) {
  require(options.placements != nullptr || options.placement_count == 0,
          "placements is NULL, but placement_count is {}", options.placement_count);
  uint32_t placed = 0;
  for (size_t i = 0; i < options.placement_count; ++i) {
    const kiln_placement& placement = options.placements[i];
    require(placement.view != nullptr, "placement {} names no view", i);
    Operand& operand = find_operand(operands, placement.view);
    const uint32_t bit = 1u << (&operand - operands.data());
    require((placed & bit) == 0, "{} is placed twice", operand.name);
    placed |= bit;
    if (operand.size == 0) continue;
    if (placement.row_stride != 0) set_stride(operand, placement.row_stride);
    if (placement.any_offset) operand.alignment = operand.element_size;
  }
}

bool are_apart(const Operand& first, uint64_t first_offset, const Operand& second, uint64_t second_offset) {
  if (first_offset > second_offset) return are_apart(second, second_offset, first, first_offset);
  const uint64_t distance = second_offset - first_offset;
  if (distance >= first.size) return true;
  if (second.size != second.row_size && second.stride != first.stride) return false;
  const uint64_t column = distance % first.stride;
  return column >= first.row_size && column + second.row_size <= first.stride;
}

}  // namespace kiln
