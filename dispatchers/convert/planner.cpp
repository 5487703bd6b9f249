// shaders/convert/convert.comp.
#include <algorithm>
#include <bit>

#include "dispatchers/error.h"
#include "dispatchers/planners.h"
#include "dispatchers/slices.h"

namespace kiln::convert {
namespace {

enum OperandIndex : uint8_t { kX, kY };

Dispatch convert_images(shaders::Convert kernel) {
  const uint32_t quads = divide_up(kernel.channels, 4);
  const bool has_rows = kernel.x_layout == KILN_LAYOUT_ROWS || kernel.y_layout == KILN_LAYOUT_ROWS;
  kernel.quad_lanes = has_rows ? std::min(std::bit_ceil(quads), 8u) : 1;
  const uint32_t pairs = kernel.images * divide_up(kernel.pixels, 2);
  return {
      kernel.call(),
      {divide_up(pairs, kernel.workgroup_size / kernel.quad_lanes), divide_up(quads, kernel.quad_lanes), 1}};
}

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
      "convert",
      {in_layout(input("x", desc.x_type, {desc.rows, stored_channels(desc.channels, desc.x_layout)}),
                 desc.x_layout),
       in_layout(output("y", y_type, {desc.rows, stored_channels(desc.channels, desc.y_layout)}),
                 desc.y_layout)},
      options);
  const auto dispatch = [&](OpPlan& result, Choices&) {
    const pack::BufferRef x = result.whole(kX);
    const pack::BufferRef y = result.whole(kY);
    const bool only_rows = desc.x_layout == KILN_LAYOUT_ROWS && desc.y_layout == KILN_LAYOUT_ROWS;
    for (const Slice& slice : slices_in_reach(only_rows ? desc.rows : desc.rows / pixels, {x, y}, device)) {
      result.dispatches.push_back(convert_images({.workgroup_size = device.workgroup_size(),
                                                  .x = slice.of(x),
                                                  .y = slice.of(y),
                                                  .images = only_rows ? 1 : slice.count,
                                                  .channels = desc.channels,
                                                  .pixels = only_rows ? slice.count : pixels,
                                                  .x_stride = stride_in_elements(x, desc.x_type),
                                                  .y_stride = stride_in_elements(y, y_type),
                                                  .x_type = desc.x_type,
                                                  .y_type = y_type,
                                                  .x_layout = desc.x_layout,
                                                  .y_layout = desc.y_layout}));
    }
  };
  return choose_path(outline, {.fastest = KILN_PATH_NOSUBGROUP, .dispatch = dispatch}, device, options);
}

}  // namespace kiln::convert
