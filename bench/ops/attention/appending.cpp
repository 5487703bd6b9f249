#include "bench/ops/attention/appending.h"

namespace kiln::bench {
namespace {

// Row `row` of `heads`, which is batch x queries x some heads x head_size.
TracedRow transformed(const AttentionSpec& spec, const Case& data, const Tensor& heads, const Tensor* gamma,
                      size_t row) {
  TracedRow head = read_row(heads, row);
  if (gamma != nullptr) head = normalised(head, KILN_NORM_RMS, spec.qk_eps, gamma, nullptr);
  const size_t token = row / heads.shape()[2];
  const int64_t position =
      Cache(spec.key_cache(), data).new_position(token / spec.queries, token % spec.queries);
  return rotated(head, spec.rotation, data, position);
}

TracedRow new_row(const AttentionSpec& spec, const CacheSpec& cache, const Case& data, size_t row) {
  if (cache.name == "v") return read_row(data.tensors.at("v_new"), row);
  return transformed(spec, data, data.tensors.at("k_new"), data.find("k_gamma"), row);
}

Tensor rounded_new_rows(const AttentionSpec& spec, const CacheSpec& cache, const Case& data) {
  Tensor rows(element_type(spec.q_type), cache.new_rows_shape());
  for (size_t index = 0; index < rows.size();) {
    for (const Traced& each : new_row(spec, cache, data, index / cache.size)) rows.set(index++, each.value);
  }
  return rows.converted(element_type(cache.type));
}

}  // namespace

std::vector<double> prepared_query(const AttentionSpec& spec, const Case& data, size_t row) {
  const TracedRow head = transformed(spec, data, data.tensors.at("q"), data.find("q_gamma"), row);
  std::vector<double> values(head.size());
  for (size_t i = 0; i < values.size(); ++i) {
    values[i] = spec.q_type == KILN_TYPE_F16 ? decode_f16(encode_f16(head[i].value)) : head[i].value;
  }
  return values;
}

Output appended_output(const AttentionSpec& spec, const CacheSpec& cache, const Case& data) {
  const bool is_copy = cache.name == "v" || !spec.transforms_heads();
  return Cache(cache, data)
      .output([&spec, cache, &data](size_t row) { return new_row(spec, cache, data, row); },
              is_copy ? copy_tolerance(spec.q_type, cache.type) : Tolerance::kRounding);
}

AppendedCache::AppendedCache(const AttentionSpec& spec, const CacheSpec& cache, const Case& data,
                             const Tensors& written)
    : before_(cache, data),
      new_rows_(is_quantised(cache.type) && written.contains(cache.name)
                    ? written.at(cache.name)
                    : rounded_new_rows(spec, cache, data)) {}

void AppendedCache::read(size_t sequence, size_t key, size_t head, std::span<double> values) const {
  const CacheSpec& cache = before_.spec();
  const int64_t token = static_cast<int64_t>(key) - before_.new_position(sequence, 0);
  if (token < 0) return before_.read(sequence, key, head, values);
  const size_t row = (sequence * cache.new_tokens + static_cast<size_t>(token)) * cache.kv_heads + head;
  new_rows_.read(row * cache.size, values);
}

}  // namespace kiln::bench
