#include "bench/data/random_tensor.h"

#include <algorithm>
#include <cstring>

#include "bench/support/arithmetic.h"
#include "bench/support/parallel.h"

namespace kiln::bench {
namespace {

// Elements are drawn from a palette of values that are already rounded, since rounding is the slow part.
constexpr size_t kPaletteBits = 12;
constexpr size_t kPaletteSize = size_t{1} << kPaletteBits;
constexpr size_t kChunkBytes = size_t{1} << 20;

template <size_t kElementSize>
void draw(const uint8_t* palette, std::span<uint8_t> chunk, Random random) {
  uint64_t bits = 0;
  for (size_t i = 0; i < chunk.size() / kElementSize; ++i) {
    bits = i % 4 == 0 ? random.next() : bits >> kPaletteBits;
    std::memcpy(&chunk[i * kElementSize], palette + bits % kPaletteSize * kElementSize, kElementSize);
  }
}

}  // namespace

Tensor random_tensor(ElementType type, const Shape& shape, double low, double high, Random random) {
  Tensor palette(type, {kPaletteSize});
  const double step = (high - low) / kPaletteSize;
  for (size_t i = 0; i < kPaletteSize; ++i) {
    palette.set(i, low + step * (static_cast<double>(i) + random.uniform(0, 0.999)));
  }
  Tensor tensor(type, shape);
  const std::span<uint8_t> bytes = tensor.bytes();
  const auto draw_chunk = type_size(type) == 1 ? draw<1> : type_size(type) == 2 ? draw<2> : draw<4>;
  parallel_for(ceil_div(bytes.size(), kChunkBytes), [&](size_t chunk) {
    const size_t first = chunk * kChunkBytes;
    draw_chunk(palette.bytes().data(), bytes.subspan(first, std::min(kChunkBytes, bytes.size() - first)),
               random.fork(chunk));
  });
  return tensor;
}

}  // namespace kiln::bench
