#include "bench/ops/attention/golden.h"

#include <algorithm>
#include <cmath>

#include "bench/ops/attention/appending.h"
#include "bench/support/parallel.h"

namespace kiln::bench {
namespace {

struct Inputs {
  const AttentionSpec& spec;
  const Case& data;
  AppendedCache keys;
  AppendedCache values;
};

struct Row {
  size_t index;
  size_t sequence;
  size_t query;
  size_t head;
  size_t kv_head;
};

struct Score {
  double value;
  double sensitivity;         // Its possible error, in units of kErrorPerTerm.
  std::optional<size_t> key;  // A sink has none.
};

size_t mask_row_start(const AttentionSpec& spec, const Row& row) {
  const size_t sequence = spec.mask_per_sequence ? row.sequence : 0;
  const size_t matrix = spec.mask_per_head ? sequence * spec.heads + row.head : sequence;
  return (matrix * spec.queries + row.query) * spec.keys;
}

std::vector<Score> scores_of(const Inputs& inputs, const Row& row) {
  const AttentionSpec& spec = inputs.spec;
  const Case& data = inputs.data;
  const Tensor* mask = data.find("mask");
  const std::vector<double> q = prepared_query(spec, data, row.index);
  std::vector<double> k(spec.head_size);
  const double scale = spec.score_scale();
  const double softcap = spec.softcap;
  // A product of two f16 numbers is exact in f32, but a device may round a head that it computed another way.
  const bool is_exact =
      spec.q_type == KILN_TYPE_F16 && spec.k_type == KILN_TYPE_F16 && !spec.transforms_heads();
  const double product_share = is_exact ? kF32Share : 1;

  std::vector<Score> scores;
  const KeyRange range = visible_keys(spec, data, row.sequence, row.query);
  for (size_t key = range.begin; key < range.end; ++key) {
    const double bias = mask != nullptr ? mask->at(mask_row_start(spec, row) + key) : 0;
    if (bias == -HUGE_VAL) continue;
    inputs.keys.read(row.sequence, key, row.kv_head, k);
    double dot = 0;
    double magnitude = 0;
    for (size_t d = 0; d < q.size(); ++d) {
      dot += q[d] * k[d];
      magnitude += std::abs(q[d] * k[d]);
    }
    const double capped = softcap > 0 ? softcap * std::tanh(dot * scale / softcap) : dot * scale;
    scores.push_back(
        {capped + bias, product_share * std::abs(scale) * magnitude + kF32Share * std::abs(bias), key});
  }
  if (const Tensor* sinks = data.find("sinks"); sinks != nullptr && !scores.empty()) {
    scores.push_back({sinks->at(row.head), kF32Share * std::abs(sinks->at(row.head)), std::nullopt});
  }
  return scores;
}

ExpectedElements golden_row(const Inputs& inputs, size_t index) {
  const AttentionSpec& spec = inputs.spec;
  const Row row = {index, index / spec.heads / spec.queries, index / spec.heads % spec.queries,
                   index % spec.heads, index % spec.heads / (spec.heads / spec.kv_heads)};
  const std::vector<Score> scores = scores_of(inputs, row);
  ExpectedElements elements(spec.value_size);
  for (size_t d = 0; d < elements.size(); ++d) elements[d].index = index * spec.value_size + d;
  if (scores.empty()) return elements;

  const double highest = std::ranges::max(scores, {}, &Score::value).value;
  std::vector<double> v(spec.value_size);
  double total = 0;
  double sensitivity = 0;
  for (const Score& score : scores) {
    const double weight = std::exp(score.value - highest);
    // Such a key is as good as hidden, so a mask of -65504 does not widen the bound.
    if (weight == 0) continue;
    total += weight;
    sensitivity = std::max(sensitivity, score.sensitivity);
    if (!score.key) continue;
    inputs.values.read(row.sequence, *score.key, row.kv_head, v);
    for (size_t d = 0; d < v.size(); ++d) {
      elements[d].value += weight * v[d];
      elements[d].bound += weight * std::abs(v[d]);
    }
  }
  for (ExpectedElement& element : elements) {
    element.value /= total;
    element.bound *= kErrorPerTerm * (1 + sensitivity) / total;
  }
  return elements;
}

ExpectedElements golden_y(const Inputs& inputs, const Sampling& sampling) {
  const AttentionSpec& spec = inputs.spec;
  const size_t row_cost = size_t{spec.keys} * (spec.head_size + spec.value_size);
  const std::vector<size_t> rows = sample_indices(
      spec.rows(), std::max<size_t>(sampling.multiply_adds / row_cost, 30), Random(sampling.seed));
  std::vector<ExpectedElements> parts(rows.size());
  parallel_for(rows.size(), [&](size_t i) { parts[i] = golden_row(inputs, rows[i]); });
  return concatenate(parts);
}

}  // namespace

KeyRange visible_keys(const AttentionSpec& spec, const Case& data, size_t sequence, size_t query) {
  const auto integer = [&](const char* name, int64_t otherwise) {
    const Tensor* tensor = data.find(name);
    return tensor != nullptr ? static_cast<int64_t>(tensor->at(sequence)) : otherwise;
  };
  const int64_t length = integer("kv_len", spec.keys);
  const int64_t position = integer("q_offset", length - spec.queries) + static_cast<int64_t>(query);
  const int64_t end = spec.causal ? std::clamp<int64_t>(position + 1, 0, length) : length;
  const int64_t begin = spec.window > 0 ? std::clamp<int64_t>(position - spec.window + 1, 0, end) : 0;
  return {static_cast<size_t>(begin), static_cast<size_t>(end)};
}

std::vector<Output> attention_outputs(const AttentionSpec& spec, const Case& data) {
  const auto golden = [&spec, &data](const Sampling& sampling, const Tensors& written) {
    return golden_y(
        {spec, data, {spec, spec.key_cache(), data, written}, {spec, spec.value_cache(), data, written}},
        sampling);
  };
  std::vector<Output> outputs = {
      {.name = kOutput,
       .type = element_type(spec.output_type()),
       .shape = {spec.batch, spec.queries, spec.heads, spec.value_size},
       .golden = golden,
       .golden_reads_outputs = spec.appends && (is_quantised(spec.k_type) || is_quantised(spec.v_type))}};
  if (!spec.appends) return outputs;
  outputs.push_back(appended_output(spec, spec.key_cache(), data));
  outputs.push_back(appended_output(spec, spec.value_cache(), data));
  return outputs;
}

}  // namespace kiln::bench
