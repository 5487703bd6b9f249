#include "bench/ops/attention/signature.h"

#include "bench/ops/common/cache.h"
#include "bench/ops/common/rotation.h"
#include "bench/support/error.h"

namespace kiln::bench {
namespace {

void read_appending(const Case& data, TensorRules& rules, AttentionSpec& spec) {
  const auto has_either = [&](const char* first, const char* second) {
    return data.find(first) != nullptr || data.find(second) != nullptr;
  };
  spec.appends = has_either("k_new", "v_new");
  if (spec.appends) {
    rules.required("k_new", {"B", "Lq", "Hk", "D"}, {element_type(spec.q_type)});
    rules.required("v_new", {"B", "Lq", "Hk", "Dv"}, {element_type(spec.q_type)});
    rules.expected("k", {"B", "Lq", "Hk", "D"});
    rules.expected("v", {"B", "Lq", "Hk", "Dv"});
  }
  if (has_either("q_gamma", "k_gamma")) {
    spec.qk_gamma_type = api_type(&rules.required("q_gamma", {"D"}));
    if (api_type(&rules.required("k_gamma", {"D"})) == KILN_TYPE_F32) spec.qk_gamma_type = KILN_TYPE_F32;
  }
  if (has_either("cos", "sin")) read_rotation(rules, spec.rotation);
}

}  // namespace

AttentionSpec read_attention_spec(const Case& data) {
  AttentionSpec spec;
  assign_attributes(fields_of(spec), data.attributes);
  TensorRules rules(data);
  spec.q_type = api_type(&rules.required("q", {"B", "Lq", "H", "D"}));
  if (spec.value_size > 0) rules.define("Dv", spec.value_size);
  read_appending(data, rules, spec);
  if (is_quantised(spec.v_type) && !rules.knows("Dv")) rules.define("Dv", rules.size("D"));
  spec.k_type = read_cache(data, rules, "k", "D", spec.k_type, spec.keys, spec.paging);
  spec.v_type = read_cache(data, rules, "v", "Dv", spec.v_type, spec.keys, spec.paging);
  spec.batch = rules.size("B");
  spec.queries = rules.size("Lq");
  spec.keys = rules.size("Lk");
  spec.heads = rules.size("H");
  spec.kv_heads = rules.size("Hk");
  spec.head_size = rules.size("D");
  spec.value_size = rules.size("Dv");

  if (const Tensor* mask = rules.optional("mask", {"B|1", "H|1", "Lq", "Lk"})) {
    spec.mask = MaskPattern::kRandom;
    spec.mask_type = api_type(mask);
    spec.mask_per_sequence = mask->shape()[0] > 1;
    spec.mask_per_head = mask->shape()[1] > 1;
  }
  if (const Tensor* lengths = rules.optional("kv_len", {"B"}, {ElementType::kI32})) {
    spec.kv_len = true;
    for (size_t b = 0; b < spec.batch; ++b) {
      require(lengths->at(b) >= 0 && lengths->at(b) <= spec.keys,
              "tensor 'kv_len' holds {}, but must be from 0 to Lk = {}", lengths->at(b), spec.keys);
    }
  }
  spec.q_offset = rules.optional("q_offset", {"B"}, {ElementType::kI32}) != nullptr;
  spec.sinks_type = api_type(rules.optional("sinks", {"H"}));
  rules.expected(kOutput, {"B", "Lq", "H", "Dv"});
  rules.refuse_others();
  spec = validated(spec);
  Cache(spec.key_cache(), data).require_distinct_targets();
  return spec;
}

}  // namespace kiln::bench
