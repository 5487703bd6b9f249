#include "dispatchers/convert/images.h"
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
    // Rows alone count as one image.
    const uint32_t image_pixels = only_rows ? desc.rows : pixels;
    add_in_slices(desc.rows / image_pixels, {x, y}, device, result, [&](const Slice& images) {
      convert::dispatch({images.of(x), desc.x_type, desc.x_layout, image_pixels, desc.channels},
                        {images.of(y), y_type, desc.y_layout, image_pixels, desc.channels}, images.count,
                        device, result);
    });
  };
  return choose_path(outline, {.fastest = KILN_PATH_NOSUBGROUP, .dispatch = dispatch}, device, options);
}

}  // namespace kiln::convert
