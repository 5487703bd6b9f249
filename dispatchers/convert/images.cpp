#include "dispatchers/convert/images.h"

#include <algorithm>
#include <bit>

#include "generated/shaders.h"

namespace kiln::convert {
namespace {

uint32_t plane_channels(kiln_layout layout) { return layout == KILN_LAYOUT_NC4HW4 ? 4 : 1; }

void dispatch_whole(const Images& x, const Images& y, uint32_t count, const DeviceFacts& device,
                    OpPlan& plan) {
  const uint32_t quads = divide_up(x.channels, 4);
  const bool has_rows = x.layout == KILN_LAYOUT_ROWS || y.layout == KILN_LAYOUT_ROWS;
  const shaders::Convert kernel{.workgroup_size = device.workgroup_size(),
                                .x = x.range,
                                .y = y.range,
                                .images = count,
                                .channels = x.channels,
                                .pixels = x.pixels,
                                .x_stride = stride_in_elements(x.range, x.type),
                                .y_stride = stride_in_elements(y.range, y.type),
                                .x_type = x.type,
                                .y_type = y.type,
                                .x_layout = x.layout,
                                .y_layout = y.layout,
                                .quad_lanes = has_rows ? std::min(std::bit_ceil(quads), 8u) : 1};
  const uint32_t pairs = count * divide_up(x.pixels, 2);
  plan.dispatches.push_back(
      {.call = kernel.call(),
       .workgroups = {divide_up(pairs, kernel.workgroup_size / kernel.quad_lanes),
                      divide_up(quads, kernel.quad_lanes), 1},
       .bytes = 1.0 * count * x.pixels * x.channels * (element_size(x.type) + element_size(y.type))});
}

// Stands for a side's extent along the pixels, which only rows have much of.
pack::BufferRef along_pixels(const Images& side) {
  return side.layout == KILN_LAYOUT_ROWS ? side.range : pack::BufferRef{};
}

// The same along quads of channels, for planes.
pack::BufferRef along_quads(const Images& side) {
  if (side.layout == KILN_LAYOUT_ROWS) return {};
  const uint64_t stride = side.range.stride * 4 / plane_channels(side.layout);
  return {.size = divide_up(side.channels, 4) * stride, .stride = stride};
}

}  // namespace

Images::Images(const pack::BufferRef& rows_range, kiln_type element_type, kiln_layout stored_layout,
               uint32_t image_pixels, uint32_t row_channels)
    : range(rows_range),
      type(element_type),
      layout(stored_layout),
      pixels(image_pixels),
      channels(row_channels) {
  if (layout != KILN_LAYOUT_ROWS)
    range.stride = uint64_t{pixels} * plane_channels(layout) * element_size(type);
}

Images Images::of_pixels(const Slice& slice) const {
  Images part = *this;
  part.pixels = slice.count;
  part.range = layout == KILN_LAYOUT_ROWS ? slice.of(range) : slice.columns_of(range);
  return part;
}

Images Images::of_channels(uint32_t first, uint32_t count) const {
  Images part = *this;
  part.channels = count;
  part.range = layout == KILN_LAYOUT_ROWS
                   ? Slice{first, count, channels}.columns_of(range)
                   : rows_of(range, first / plane_channels(layout), divide_up(count, plane_channels(layout)));
  return part;
}

void dispatch(const Images& x, const Images& y, uint32_t count, const DeviceFacts& device, OpPlan& plan) {
  if (std::max(x.range.size, y.range.size) <= device.reach()) {
    dispatch_whole(x, y, count, device, plan);
    return;
  }
  add_in_slices(x.pixels, {along_pixels(x), along_pixels(y)}, device, plan, [&](const Slice& pixels) {
    for (const Slice& quads :
         slices_in_reach(divide_up(x.channels, 4), {along_quads(x), along_quads(y)}, device)) {
      const uint32_t first = quads.first * 4;
      const uint32_t channels = std::min(quads.count * 4, x.channels - first);
      dispatch_whole(x.of_pixels(pixels).of_channels(first, channels),
                     y.of_pixels(pixels).of_channels(first, channels), 1, device, plan);
    }
  });
}

}  // namespace kiln::convert
