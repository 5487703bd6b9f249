// shaders/rope/rope.comp.
#include <algorithm>
#include <bit>

#include "dispatchers/planners.h"
#include "dispatchers/rope/rotation.h"

namespace kiln::rope {
namespace {

enum OperandIndex : uint8_t { kX, kCos, kSin, kPositions, kY };

}  // namespace

OpPlan plan(const kiln_rope_desc& desc, const DeviceFacts& device, const kiln_plan_options& options) {
  const kiln_type y_type = type_or(desc.y_type, desc.x_type);
  require_dimension("x: tokens", desc.tokens);
  require_dimension("x: heads", desc.heads);
  require_dimension("x: head_size", desc.head_size, kMaxHeadSize);
  require_float_type("x_type", desc.x_type);
  require_float_type("y_type", y_type);
  check(desc.rotation, desc.head_size);

  OpPlan outline = outline_of("rope", {input("x", desc.x_type, {desc.tokens, desc.heads, desc.head_size}),
                                       table("cos", desc.rotation), table("sin", desc.rotation),
                                       input("positions", KILN_TYPE_F32, {desc.tokens}),
                                       output("y", y_type, {desc.tokens, desc.heads, desc.head_size})});
  outline.allow_in_place(kY, kX);

  const auto dispatch = [&](OpPlan& result, Choices&) {
    const uint32_t lanes = std::bit_ceil(divide_up(desc.head_size, 4));
    const uint32_t size = std::max(device.workgroup_size(), lanes);
    const shaders::Rope kernel{
        .workgroup_size = size,
        .rotation = rotation_part(desc.rotation, result.whole(kCos), result.whole(kSin)),
        .x = result.whole(kX),
        .positions = result.whole(kPositions),
        .y = result.whole(kY),
        .heads = desc.heads,
        .all_heads = desc.tokens * desc.heads,
        .head_size = desc.head_size,
        .x_type = desc.x_type,
        .y_type = y_type,
        .lanes = lanes};
    result.dispatches.push_back({kernel.call(), linear_grid(kernel.all_heads, size / lanes), size * 16});
  };
  return choose_path(outline, {.fastest = KILN_PATH_NOSUBGROUP, .dispatch = dispatch}, device, options);
}

}  // namespace kiln::rope
