// shaders/rope/rope.comp.
#include <algorithm>
#include <bit>

#include "dispatchers/planners.h"
#include "dispatchers/rope/rotation.h"
#include "dispatchers/slices.h"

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

  const uint64_t width = uint64_t{desc.heads} * desc.head_size;
  OpPlan outline = outline_of("rope",
                              {input("x", desc.x_type, {desc.tokens, width}), table("cos", desc.rotation),
                               table("sin", desc.rotation), integers("positions", desc.tokens),
                               output("y", y_type, {desc.tokens, width})},
                              options);
  outline.allow_in_place(kY, kX);

  const auto dispatch = [&](OpPlan& result, Choices&) {
    const uint32_t lanes = std::bit_ceil(divide_up(desc.head_size, 4));
    const uint32_t size = std::max(device.workgroup_size(), lanes);
    const pack::BufferRef x = result.whole(kX);
    const pack::BufferRef positions = result.whole(kPositions);
    const pack::BufferRef y = result.whole(kY);
    for (const Slice& tokens : slices_in_reach(desc.tokens, {x, positions, y}, device)) {
      const shaders::Rope kernel{
          .workgroup_size = size,
          .rotation = rotation_part(desc.rotation, result.whole(kCos), result.whole(kSin)),
          .x = tokens.of(x),
          .positions = tokens.of(positions),
          .y = tokens.of(y),
          .heads = desc.heads,
          .tokens = tokens.count,
          .x_stride = stride_in_elements(x, desc.x_type),
          .y_stride = stride_in_elements(y, y_type),
          .head_size = desc.head_size,
          .x_type = desc.x_type,
          .y_type = y_type,
          .lanes = lanes};
      result.dispatches.push_back(
          {kernel.call(), linear_grid(uint64_t{tokens.count} * desc.heads, size / lanes), size * 16});
    }
  };
  return choose_path(outline, {.fastest = KILN_PATH_NOSUBGROUP, .dispatch = dispatch}, device, options);
}

}  // namespace kiln::rope
