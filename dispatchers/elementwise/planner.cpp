// shaders/elementwise/elementwise.comp.
#include <utility>

#include "dispatchers/error.h"
#include "dispatchers/planners.h"
#include "dispatchers/slices.h"

namespace kiln::elementwise {
namespace {

enum OperandIndex : uint8_t { kA, kB, kY };

kiln_activation activation_of(kiln_operation operation) {
  if (operation == KILN_OPERATION_SILU_GATE) return KILN_ACTIVATION_SILU;
  return operation == KILN_OPERATION_GELU_GATE ? KILN_ACTIVATION_GELU : KILN_ACTIVATION_NONE;
}

Dispatch combine_rows(shaders::Elementwise kernel) {
  const uint32_t columns = kernel.columns;
  if (kernel.a_stride == columns && kernel.b_stride == columns && kernel.y_stride == columns) {
    kernel.columns *= std::exchange(kernel.rows, 1);
  }
  return {kernel.call(),
          linear_grid(uint64_t{kernel.rows} * divide_up(kernel.columns, 4), kernel.workgroup_size)};
}

}  // namespace

OpPlan plan(const kiln_elementwise_desc& desc, const DeviceFacts& device, const kiln_plan_options& options) {
  const kiln_type y_type = type_or(desc.y_type, desc.a_type);
  require_dimension("a: rows", desc.rows);
  require_dimension("a: columns", desc.columns);
  require(desc.operation <= KILN_OPERATION_GELU_GATE, "operation {} is not a kiln_operation",
          uint32_t{desc.operation});
  require_float_type("a_type", desc.a_type);
  require_float_type("b_type", desc.b_type);
  require_float_type("y_type", y_type);

  OpPlan outline = outline_of("elementwise",
                              {input("a", desc.a_type, {desc.rows, desc.columns}),
                               input("b", desc.b_type, {desc.b_is_row ? 1 : desc.rows, desc.columns}),
                               output("y", y_type, {desc.rows, desc.columns})},
                              options);
  outline.allow_in_place(kY, kA);
  outline.allow_in_place(kY, kB);

  const auto dispatch = [&](OpPlan& result, Choices&) {
    const pack::BufferRef a = result.whole(kA);
    const pack::BufferRef b_rows = desc.b_is_row ? pack::BufferRef{} : result.whole(kB);
    const pack::BufferRef y = result.whole(kY);
    for (const Slice& slice : slices_in_reach(desc.rows, {a, b_rows, y}, device)) {
      result.dispatches.push_back(combine_rows({.workgroup_size = device.workgroup_size(),
                                                .a = slice.of(a),
                                                .b = desc.b_is_row ? result.whole(kB) : slice.of(b_rows),
                                                .y = slice.of(y),
                                                .rows = slice.count,
                                                .columns = desc.columns,
                                                .a_stride = stride_in_elements(a, desc.a_type),
                                                .b_stride = stride_in_elements(b_rows, desc.b_type),
                                                .y_stride = stride_in_elements(y, y_type),
                                                .a_type = desc.a_type,
                                                .b_type = desc.b_type,
                                                .y_type = y_type,
                                                .activation = activation_of(desc.operation),
                                                .multiplies = desc.operation != KILN_OPERATION_ADD}));
    }
  };
  return choose_path(outline, {.fastest = KILN_PATH_NOSUBGROUP, .dispatch = dispatch}, device, options);
}

}  // namespace kiln::elementwise
