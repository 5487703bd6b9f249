#include "bench/ops/attention/signature.h"

#include "bench/ops/tensor_rules.h"
#include "bench/support/error.h"

namespace kiln::bench {

AttentionSpec read_attention_spec(const Case& data) {
  AttentionSpec spec;
  assign_attributes(fields_of(spec), data.attributes);
  TensorRules rules(data);
  spec.q_type = api_type(&rules.required("q", {"B", "Lq", "H", "D"}));
  spec.k_type = api_type(&rules.required("k", {"B", "Lk", "Hk", "D"}));
  spec.v_type = api_type(&rules.required("v", {"B", "Lk", "Hk", "Dv"}));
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
  rules.optional(kExpectedOutput, {"B", "Lq", "H", "Dv"});
  rules.refuse_others();
  return validated(spec);
}

}  // namespace kiln::bench
