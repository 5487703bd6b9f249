#include "bench/ops/attention/generate.h"

#include <cmath>

#include "bench/check/reference.h"
#include "bench/data/random_tensor.h"

namespace kiln::bench {
namespace {

struct Interval {
  double low = -kUnitVariance;
  double high = kUnitVariance;
};

struct ValueRanges {
  Interval q = {};
  Interval k = {};
  Interval v = {};
  double scale_factor = 1;
};

ValueRanges ranges_of(AttentionValues values) {
  switch (values) {
    case AttentionValues::kLargeScores:
      return {.q = {0, 250}, .k = {0, 250}};
    case AttentionValues::kLargeValues:
      return {.q = {-0.1, 0.1}, .v = {3e4, 6e4}};
    case AttentionValues::kRisingScores:
      return {.q = {1, 2}, .k = {1, 2}};
    case AttentionValues::kHugeQueries:
      return {.q = {-2e9, 2e9}, .scale_factor = 1e-9};
    case AttentionValues::kTinyQueries:
      return {.q = {-2e-12, 2e-12}, .scale_factor = 1e12};
    case AttentionValues::kRandom:
      break;
  }
  return {};
}

bool is_hidden(const AttentionSpec& spec, size_t query, size_t key, Random& random) {
  if (spec.mask == MaskPattern::kLastKey) return key + 1 < spec.keys;
  if (spec.mask == MaskPattern::kRows && query % 3 == 0) return true;
  if (spec.mask == MaskPattern::kTiles && (query / 64 + key / 128) % 2 == 0) return true;
  return random.one_in(4);
}

Tensor generate_mask(const AttentionSpec& spec, Random random) {
  const Shape shape = {spec.mask_per_sequence ? spec.batch : 1, spec.mask_per_head ? spec.heads : 1,
                       spec.queries, spec.keys};
  Tensor mask = random_floats(spec.mask_type, shape, 2, random.fork("biases"));
  for (size_t i = 0; i < mask.size(); ++i) {
    if (is_hidden(spec, i / spec.keys % spec.queries, i % spec.keys, random)) mask.set(i, -HUGE_VAL);
  }
  return mask;
}

// The first sequence stops short of the capacity, the second fills it and the third is empty.
Tensor generate_lengths(const AttentionSpec& spec, Random random) {
  Tensor lengths(ElementType::kI32, {spec.batch});
  const uint32_t fixed[] = {spec.keys - spec.keys / 3, spec.keys, 0};
  for (size_t b = 0; b < spec.batch; ++b) lengths.set(b, b < 3 ? fixed[b] : random.between(1, spec.keys));
  return lengths;
}

void poison_stale_cells(Tensor& cache, const Tensor& lengths) {
  const size_t sequence_size = cache.size() / lengths.size();
  const size_t key_size = sequence_size / cache.shape()[1];
  for (size_t b = 0; b < lengths.size(); ++b) {
    for (size_t i = static_cast<size_t>(lengths.at(b)) * key_size; i < sequence_size; ++i) {
      cache.set(b * sequence_size + i, std::nan(""));
    }
  }
}

// Every second sequence starts before the first key.
Tensor generate_offsets(const AttentionSpec& spec, Random random) {
  Tensor offsets(ElementType::kI32, {spec.batch});
  for (size_t b = 0; b < spec.batch; ++b) {
    offsets.set(b, b % 2 == 1 ? -std::ceil(spec.queries / 2.0) : random.between(0, spec.keys - 1));
  }
  return offsets;
}

void ramp_along_keys(Tensor& k) {
  const size_t keys = k.shape()[1];
  const size_t key_size = k.shape()[2] * k.shape()[3];
  for (size_t i = 0; i < k.size(); ++i) {
    k.set(i, k.at(i) * static_cast<double>(i / key_size % keys) / static_cast<double>(keys));
  }
}

}  // namespace

Case generate(const AttentionSpec& requested, uint64_t seed) {
  AttentionSpec spec = validated(requested);
  const ValueRanges ranges = ranges_of(spec.values);
  if (ranges.scale_factor != 1) spec.scale = static_cast<float>(spec.score_scale() * ranges.scale_factor);
  AttentionSpec defaults;
  Case made{.op = "attention",
            .attributes = attributes_of(fields_of(spec), fields_of(defaults)),
            .checks_l2 = spec.values == AttentionValues::kRandom &&
                         spec.rows() * spec.value_size >= kFewestElementsForL2};

  const Random random(seed);
  const auto add = [&](const char* name, kiln_type type, const Shape& shape, Interval range) -> Tensor& {
    return made.tensors[name] =
               random_tensor(element_type(type), shape, range.low, range.high, random.fork(name));
  };
  add("q", spec.q_type, {spec.batch, spec.queries, spec.heads, spec.head_size}, ranges.q);
  Tensor& k = add("k", spec.k_type, {spec.batch, spec.keys, spec.kv_heads, spec.head_size}, ranges.k);
  Tensor& v = add("v", spec.v_type, {spec.batch, spec.keys, spec.kv_heads, spec.value_size}, ranges.v);
  if (spec.values == AttentionValues::kRisingScores) ramp_along_keys(k);
  if (spec.sinks_type != KILN_TYPE_NONE) add("sinks", spec.sinks_type, {spec.heads}, {-2, 6});
  if (spec.mask != MaskPattern::kNone) made.tensors["mask"] = generate_mask(spec, random.fork("mask"));
  if (spec.q_offset) made.tensors["q_offset"] = generate_offsets(spec, random.fork("q_offset"));
  if (spec.kv_len) {
    const Tensor& lengths = made.tensors["kv_len"] = generate_lengths(spec, random.fork("kv_len"));
    poison_stale_cells(k, lengths);
    poison_stale_cells(v, lengths);
  }
  return made;
}

}  // namespace kiln::bench
