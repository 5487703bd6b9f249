#include "bench/ops/common/cache.h"

#include <algorithm>
#include <cmath>
#include <set>

#include "bench/support/error.h"

namespace kiln::bench {
namespace {

// Widens each bound by half a step, or by the way to the last code where a value may lie beyond it.
void allow_for_quantisation(std::span<Traced> group, uint32_t bits) {
  const double half = 1U << (bits - 1);
  const double lowest = std::ranges::min(group, {}, &Traced::value).value;
  const double highest = std::ranges::max(group, {}, &Traced::value).value;
  const double largest = std::max(-lowest, highest);
  const double step = decode_f16(encode_f16(largest / half));
  for (Traced& each : group) {
    // The side of the largest value has one code more. Rounding may decide which side that is.
    const bool may_be_short_side = (each.value > 0 ? -lowest : highest) >= largest * (1 - kErrorPerTerm);
    const double beyond = std::abs(each.value) - (may_be_short_side ? half - 1 : half) * step;
    each.magnitude += step + std::max(step / 2, beyond) / kErrorPerTerm;
  }
}

}  // namespace

Cache::Cache(CacheSpec spec, const Case& data)
    : spec_(std::move(spec)),
      cells_(data.find(spec_.name)),
      lengths_(data.find("kv_len")),
      table_(data.find("block_table")) {}

size_t Cache::length(size_t sequence) const {
  if (lengths_ == nullptr) return spec_.keys;
  return static_cast<size_t>(std::clamp<double>(lengths_->at(sequence), 0, spec_.keys));
}

int64_t Cache::new_position(size_t sequence, size_t token) const {
  return static_cast<int64_t>(length(sequence) + token) - spec_.new_tokens;
}

size_t Cache::stored_row(size_t sequence, size_t key, size_t head) const {
  if (!spec_.is_paged()) return (sequence * spec_.keys + key) * spec_.kv_heads + head;
  const auto [blocks, block_keys] = spec_.paging;
  const double entry = table_->at(sequence * spec_.table_width() + key / block_keys);
  const auto block = static_cast<size_t>(std::clamp<double>(entry, 0, blocks - 1));
  return (block * block_keys + key % block_keys) * spec_.kv_heads + head;
}

void Cache::read(size_t sequence, size_t key, size_t head, std::span<double> values) const {
  decode(*cells_, stored_row(sequence, key, head), values);
}

void Cache::decode(const Tensor& cells, size_t row, std::span<double> values) const {
  if (!is_quantised(spec_.type)) return cells.read(row * spec_.size, values);
  const uint8_t* codes = &cells.bytes()[row * spec_.row_bytes()];
  for (size_t first = 0; first < values.size(); first += kCacheGroup) {
    const uint8_t* scale_bytes = codes + spec_.code_bytes() + first / kCacheGroup * 2;
    const double scale = decode_f16(static_cast<uint16_t>(scale_bytes[0] | scale_bytes[1] << 8));
    for (size_t i = first; i < std::min(first + kCacheGroup, values.size()); ++i) {
      values[i] =
          scale * (spec_.type == KILN_TYPE_Q8 ? codes[i] - 128 : (codes[i / 2] >> (i % 2 * 4) & 15) - 8);
    }
  }
}

std::optional<size_t> Cache::target_of(size_t new_row) const {
  const size_t token = new_row / spec_.kv_heads;
  const size_t sequence = token / spec_.new_tokens;
  const int64_t position = new_position(sequence, token % spec_.new_tokens);
  if (position < 0) return std::nullopt;
  return stored_row(sequence, static_cast<size_t>(position), new_row % spec_.kv_heads);
}

void Cache::require_distinct_targets() const {
  std::set<size_t> targets;
  for (size_t token = 0; token < size_t{spec_.batch} * spec_.new_tokens; ++token) {
    const std::optional<size_t> target = target_of(token * spec_.kv_heads);
    require(!target || targets.insert(*target).second,
            "tensor 'block_table' must not send two new tokens to the same place");
  }
}

Tensor Cache::take_new_rows(const Tensor& after) const {
  const size_t row_bytes = spec_.row_bytes();
  Tensor taken(ElementType::kF32, spec_.new_rows_shape());
  std::vector<bool> is_new(after.bytes().size() / row_bytes);
  std::vector<double> values(spec_.size);
  for (size_t row = 0; row < taken.size() / spec_.size; ++row) {
    const std::optional<size_t> target = target_of(row);
    if (!target) continue;
    is_new[*target] = true;
    decode(after, *target, values);
    for (size_t i = 0; i < values.size(); ++i) taken.set(row * spec_.size + i, values[i]);
  }
  for (size_t row = 0; row < is_new.size(); ++row) {
    const auto bytes_of = [&](const Tensor& cells) {
      return cells.bytes().subspan(row * row_bytes, row_bytes);
    };
    if (is_new[row] || std::ranges::equal(bytes_of(after), bytes_of(*cells_))) continue;
    throw Error(Outcome::kFailed,
                fmt::format("the call changed row {} of {}, which holds no new token", row, spec_.name));
  }
  return taken;
}

Output Cache::output(RowFormula new_row, Tolerance tolerance) const {
  const auto as_stored = [cache = *this, new_row = std::move(new_row)](size_t row) {
    const CacheSpec& spec = cache.spec_;
    if (!cache.target_of(row)) return TracedRow(spec.size);
    TracedRow values = new_row(row);
    for (size_t first = 0; is_quantised(spec.type) && first < spec.size; first += kCacheGroup) {
      allow_for_quantisation({&values[first], std::min(kCacheGroup, spec.size - first)}, spec.bits());
    }
    return values;
  };
  return {.name = spec_.name,
          .type = spec_.stored_type(),
          .shape = spec_.stored_shape(),
          .golden = golden_by_rows(spec_.new_rows_shape(), as_stored),
          .tolerance = is_quantised(spec_.type) ? Tolerance::kQuantisation : tolerance,
          .decode = [cache = *this](const Tensor& after) { return cache.take_new_rows(after); }};
}

}  // namespace kiln::bench
