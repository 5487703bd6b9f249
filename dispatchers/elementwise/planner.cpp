// shaders/elementwise/elementwise.comp.

#include "dispatchers/error.h"
#include "dispatchers/planners.h"

namespace kiln::elementwise {
namespace {

enum OperandIndex : uint8_t { kA, kB, kY };

kiln_activation activation_of(kiln_operation operation) {
  if (operation == KILN_OPERATION_SILU_GATE) return KILN_ACTIVATION_SILU;
  return operation == KILN_OPERATION_GELU_GATE ? KILN_ACTIVATION_GELU : KILN_ACTIVATION_NONE;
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

  OpPlan outline =
      outline_of("elementwise", {input("a", desc.a_type, {desc.rows, desc.columns}),
                                 input("b", desc.b_type, {desc.b_is_row ? 1 : desc.rows, desc.columns}),
                                 output("y", y_type, {desc.rows, desc.columns})});
  outline.allow_in_place(kY, kA);
  outline.allow_in_place(kY, kB);

  const auto dispatch = [&](OpPlan& result, Choices&) {
    const shaders::Elementwise kernel{.workgroup_size = device.workgroup_size(),
                                      .a = result.whole(kA),
                                      .b = result.whole(kB),
                                      .y = result.whole(kY),
                                      .rows = desc.b_is_row ? desc.rows : 1,
                                      .columns = desc.columns * (desc.b_is_row ? 1 : desc.rows),
                                      .a_type = desc.a_type,
                                      .b_type = desc.b_type,
                                      .y_type = y_type,
                                      .activation = activation_of(desc.operation),
                                      .multiplies = desc.operation != KILN_OPERATION_ADD};
    const uint64_t quads = uint64_t{kernel.rows} * divide_up(kernel.columns, 4);
    result.dispatches.push_back({kernel.call(), linear_grid(quads, kernel.workgroup_size)});
  };
  return choose_path(outline, {.fastest = KILN_PATH_NOSUBGROUP, .dispatch = dispatch}, device, options);
}

}  // namespace kiln::elementwise
