#include "bench/ops/common/generate_cache.h"

#include <algorithm>
#include <numeric>

#include "bench/ops/common/cache.h"
#include "bench/ops/conv1x1/encode.h"
#include "bench/support/error.h"

namespace kiln::bench {
namespace {

// NaN as an f16, as an f32 and as a quantised row's scale.
constexpr uint8_t kStaleByte = 0xff;

Tensor quantise_rows(const CacheSpec& spec, const Tensor& floats) {
  const size_t rows = floats.size() / spec.size;
  const Tensors parts = quantise(
      floats, {.n = static_cast<uint32_t>(rows), .k = spec.size, .bits = spec.bits(), .group = kCacheGroup});
  Tensor encoded = pack_low_bits_first(parts.at("w_code"), spec.bits(), {rows, spec.row_bytes()});
  const std::span<const uint8_t> scales = parts.at("w_scale").bytes();
  const size_t scale_bytes = scales.size() / rows;
  for (size_t row = 0; row < rows; ++row) {
    const std::span<uint8_t> tail =
        encoded.bytes().subspan(row * spec.row_bytes(), spec.row_bytes()).subspan(spec.code_bytes());
    std::ranges::fill(tail, kStaleByte);
    std::copy_n(&scales[row * scale_bytes], scale_bytes, tail.begin());
  }
  return encoded;
}

}  // namespace

Tensor generate_lengths(uint32_t batch, uint32_t keys, Random random) {
  Tensor lengths(ElementType::kI32, {batch});
  const uint32_t fixed[] = {keys - keys / 3, keys, 0};
  for (size_t b = 0; b < batch; ++b) lengths.set(b, b < 3 ? fixed[b] : random.between(1, keys));
  return lengths;
}

Tensor generate_block_table(const CacheSpec& spec, const Tensor* lengths, Random random) {
  const size_t width = spec.table_width();
  require(spec.paging.blocks >= spec.batch * width, "a generated case needs at least {} blocks, not {}",
          spec.batch * width, spec.paging.blocks);
  std::vector<double> entries(spec.paging.blocks);
  std::iota(entries.begin(), entries.end(), 0.0);
  entries.front() = -3;
  entries.back() = INT32_MAX;
  for (size_t i = entries.size(); i > 1; --i) std::swap(entries[i - 1], entries[random.below(i)]);

  Tensor table(ElementType::kI32, {spec.batch, width});
  for (size_t i = 0; i < table.size(); ++i) {
    const auto first_key = static_cast<double>(i % width * spec.paging.block_keys);
    const bool is_used = lengths == nullptr || first_key < lengths->at(i / width);
    table.set(i, is_used ? entries[i] : random.uniform(-2e9, 2e9));
  }
  return table;
}

void add_cache(Case& made, const CacheSpec& spec, const Tensor& floats) {
  const Tensor rows = is_quantised(spec.type) ? quantise_rows(spec, floats) : floats;
  Tensor& cells = made.tensors[spec.name] = Tensor(spec.stored_type(), spec.stored_shape());
  std::ranges::fill(cells.bytes(), kStaleByte);
  const Cache cache(spec, made);
  const size_t key_bytes = spec.kv_heads * spec.row_bytes();
  for (size_t sequence = 0; sequence < spec.batch; ++sequence) {
    for (size_t key = 0; key + spec.new_tokens < cache.length(sequence); ++key) {
      std::copy_n(&rows.bytes()[(sequence * spec.keys + key) * key_bytes], key_bytes,
                  &cells.bytes()[cache.stored_row(sequence, key, 0) * spec.row_bytes()]);
    }
  }
  drop_implied_attributes(spec, made.attributes);
}

}  // namespace kiln::bench
