#include "bench/ops/attention/generate.h"

#include <cmath>

#include "bench/check/reference.h"
#include "bench/data/random_tensor.h"
#include "bench/ops/common/generate_cache.h"
#include "bench/ops/common/rotation.h"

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

Tensor generate_floats(kiln_type type, const Shape& shape, Interval range, Random random) {
  return random_tensor(element_type(type), shape, range.low, range.high, random);
}

void add_caches(Case& made, const AttentionSpec& spec, const ValueRanges& ranges, Random random) {
  if (spec.kv_len) made.tensors["kv_len"] = generate_lengths(spec.batch, spec.keys, random.fork("kv_len"));
  if (spec.key_cache().is_paged()) {
    made.tensors["block_table"] =
        generate_block_table(spec.key_cache(), made.find("kv_len"), random.fork("block_table"));
  }
  for (const auto& [cache, range] : {std::pair(spec.key_cache(), ranges.k), {spec.value_cache(), ranges.v}}) {
    Tensor floats =
        generate_floats(cache.float_type(), cache.unpaged_shape(), range, random.fork(cache.name));
    if (cache.name == "k" && spec.values == AttentionValues::kRisingScores) ramp_along_keys(floats);
    add_cache(made, cache, floats);
    if (!spec.appends) continue;
    const std::string name = cache.name + "_new";
    made.tensors[name] = generate_floats(spec.q_type, cache.new_rows_shape(), range, random.fork(name));
  }
  if (!is_quantised(spec.v_type)) made.attributes.erase("value_size");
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
  const auto add = [&](const char* name, kiln_type type, const Shape& shape, Interval range) {
    if (type != KILN_TYPE_NONE) made.tensors[name] = generate_floats(type, shape, range, random.fork(name));
  };
  add("q", spec.q_type, {spec.batch, spec.queries, spec.heads, spec.head_size}, ranges.q);
  add("sinks", spec.sinks_type, {spec.heads}, {-2, 6});
  add("q_gamma", spec.qk_gamma_type, {spec.head_size}, {0.5, 1.5});
  add("k_gamma", spec.qk_gamma_type, {spec.head_size}, {-1.5, 1.5});
  add_caches(made, spec, ranges, random);
  if (spec.rotation.pairs > 0) made.tensors.merge(generate_tables(spec.rotation));
  if (spec.mask != MaskPattern::kNone) made.tensors["mask"] = generate_mask(spec, random.fork("mask"));
  if (spec.q_offset) made.tensors["q_offset"] = generate_offsets(spec, random.fork("q_offset"));
  return made;
}

}  // namespace kiln::bench
