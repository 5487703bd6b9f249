// What the convert op shares with conv1x1: shaders/convert/convert.comp.
#pragma once

#include "dispatchers/slices.h"

namespace kiln::convert {

// Rows x channels, whatever their layout.
struct Images {
  // `rows_range` has the stride of rows, as an operand does.
  Images(const pack::BufferRef& rows_range, kiln_type element_type, kiln_layout stored_layout,
         uint32_t image_pixels, uint32_t row_channels);

  // These two need a single image.
  Images of_pixels(const Slice& slice) const;
  Images of_channels(uint32_t first, uint32_t count) const;

  pack::BufferRef range;  // Its rows are planes, unless the layout is KILN_LAYOUT_ROWS.
  kiln_type type;
  kiln_layout layout;
  uint32_t pixels;
  uint32_t channels;
};

// Copies `count` images of the same shape. A single one may be larger than a binding.
void dispatch(const Images& x, const Images& y, uint32_t count, const DeviceFacts& device, OpPlan& plan);

}  // namespace kiln::convert
