#include "bench/ops/conv1x1/layout.h"

#include <cmath>

#include "bench/support/arithmetic.h"
#include "bench/support/error.h"

namespace kiln::bench {

Shape ActivationLayout::stored_shape() const {
  if (layout_ == KILN_LAYOUT_ROWS) return {rows_, channels_};
  return {rows_ / pixels_, ceil_div(channels_, lanes()), pixels_, lanes()};
}

template <class Visit>
void ActivationLayout::for_each_element(Visit visit) const {
  size_t index = 0;
  for (size_t first_row = 0; first_row < rows_; first_row += pixels_) {
    for (size_t first_channel = 0; first_channel < channels_; first_channel += lanes()) {
      for (size_t i = 0; i < pixels_ * lanes(); ++i)
        visit(index++, first_row + i / lanes(), first_channel + i % lanes());
    }
  }
}

Tensor ActivationLayout::to_stored(const Tensor& rows) const {
  if (layout_ == KILN_LAYOUT_ROWS) return rows;
  Tensor stored(rows.type(), stored_shape());
  for_each_element([&](size_t index, size_t row, size_t channel) {
    stored.set(index, channel < channels_ ? rows.at(row * channels_ + channel) : std::nan(""));
  });
  return stored;
}

Tensor ActivationLayout::to_rows(const Tensor& stored) const {
  if (layout_ == KILN_LAYOUT_ROWS) return stored;
  Tensor rows(stored.type(), {rows_, channels_});
  for_each_element([&](size_t index, size_t row, size_t channel) {
    const double value = stored.at(index);
    if (channel < channels_) {
      rows.set(row * channels_ + channel, value);
    } else if (value != 0) {
      throw Error(Outcome::kFailed,
                  fmt::format("padding channel {} of row {} is {}, not 0", channel, row, value));
    }
  });
  return rows;
}

}  // namespace kiln::bench
