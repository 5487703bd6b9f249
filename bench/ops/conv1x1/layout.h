// Cases hold activations as rows x channels. These convert to and from what the device holds.
#pragma once

#include "bench/data/tensor.h"
#include "kiln/conv1x1.h"

namespace kiln::bench {

class ActivationLayout {
 public:
  // 0 pixels means one image.
  ActivationLayout(kiln_layout layout, size_t rows, size_t channels, size_t pixels)
      : layout_(layout), rows_(rows), channels_(channels), pixels_(pixels == 0 ? rows : pixels) {}

  Shape stored_shape() const;
  // Padding channels become NaN, since kernels must ignore them.
  Tensor to_stored(const Tensor& rows) const;
  // Throws unless every padding channel is zero.
  Tensor to_rows(const Tensor& stored) const;

 private:
  // The channels that lie together at each pixel.
  size_t lanes() const { return layout_ == KILN_LAYOUT_NC4HW4 ? 4 : 1; }
  // Calls visit(stored index, row, channel) for every element, padding included.
  template <class Visit>
  void for_each_element(Visit visit) const;

  kiln_layout layout_;
  size_t rows_;
  size_t channels_;
  size_t pixels_;
};

}  // namespace kiln::bench
