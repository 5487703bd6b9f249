#ifndef LAYOUT_H
#define LAYOUT_H

// The element index of a row's channel, as rows or as NC4HW4.
uint element_index(uint row, uint channel, uint channels, uint pixels, bool nc4hw4) {
  if (!nc4hw4) return row * channels + channel;
  return ((row / pixels * divide_up(channels, 4) + channel / 4) * pixels + row % pixels) * 4 + channel % 4;
}

#endif
