// shaders/convert/convert.comp.
#include <algorithm>
#include <bit>

#include "dispatchers/error.h"
#include "dispatchers/planners.h"

namespace kiln::convert {
namespace {

enum OperandIndex : uint8_t { kX, kY };

}  // namespace

OpPlan plan(const kiln_convert_desc& desc, const DeviceFacts& device, const kiln_plan_options& options) {
  const kiln_type y_type = type_or(desc.y_type, desc.x_type);
  const uint32_t pixels = checked_pixels(desc.rows, desc.pixels);
  require_dimension("x: channels", desc.channels);
  require_float_type("x_type", desc.x_type);
  require_float_type("y_type", y_type);
  require(desc.x_layout <= KILN_LAYOUT_NCHW, "x_layout {} is not a kiln_layout", uint32_t{desc.x_layout});
  require(desc.y_layout <= KILN_LAYOUT_NCHW, "y_layout {} is not a kiln_layout", uint32_t{desc.y_layout});

  const OpPlan outline = outline_of(
      "convert", {input("x", desc.x_type, {desc.rows, stored_channels(desc.channels, desc.x_layout)}),
                  output("y", y_type, {desc.rows, stored_channels(desc.channels, desc.y_layout)})});
  const auto dispatch = [&](OpPlan& result, Choices&) {
    const uint32_t quads = divide_up(desc.channels, 4);
    const bool has_rows = desc.x_layout == KILN_LAYOUT_ROWS || desc.y_layout == KILN_LAYOUT_ROWS;
    const shaders::Convert kernel{.workgroup_size = device.workgroup_size(),
                                  .x = result.whole(kX),
                                  .y = result.whole(kY),
                                  .images = desc.rows / pixels,
                                  .channels = desc.channels,
                                  .pixels = pixels,
                                  .x_type = desc.x_type,
                                  .y_type = y_type,
                                  .x_layout = desc.x_layout,
                                  .y_layout = desc.y_layout,
                                  .quad_lanes = has_rows ? std::min(std::bit_ceil(quads), 8u) : 1};
    const uint32_t pairs = kernel.images * divide_up(pixels, 2);
    result.dispatches.push_back({kernel.call(),
                                 {divide_up(pairs, kernel.workgroup_size / kernel.quad_lanes),
                                  divide_up(quads, kernel.quad_lanes), 1}});
  };
  return choose_path(outline, {.fastest = KILN_PATH_NOSUBGROUP, .dispatch = dispatch}, device, options);
}

}  // namespace kiln::convert
