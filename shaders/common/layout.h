#ifndef LAYOUT_H
#define LAYOUT_H

// The element index of a row's channel, as rows or as NC4HW4, whose stride is its padded channels.
uint element_index(uint row, uint channel, uint stride, uint pixels, bool nc4hw4) {
  if (!nc4hw4) return row * stride + channel;
  return ((row / pixels * (stride / 4) + channel / 4) * pixels + row % pixels) * 4 + channel % 4;
}

#endif
