// Any op's description, ready to be planned alone or with others.
#pragma once

#include <functional>
#include <memory>
#include <span>

#include "kiln/kiln.h"

namespace kiln::bench {

inline const char* op_name(const kiln_attention_desc&) { return "attention"; }
inline const char* op_name(const kiln_conv1x1_desc&) { return "conv1x1"; }
inline const char* op_name(const kiln_convert_desc&) { return "convert"; }
inline const char* op_name(const kiln_elementwise_desc&) { return "elementwise"; }
inline const char* op_name(const kiln_embedding_desc&) { return "embedding"; }
inline const char* op_name(const kiln_kv_append_desc&) { return "kv_append"; }
inline const char* op_name(const kiln_norm_desc&) { return "norm"; }
inline const char* op_name(const kiln_rope_desc&) { return "rope"; }
inline const char* op_name(const kiln_softmax_desc&) { return "softmax"; }
inline const char* op_name(const kiln_top_k_desc&) { return "top_k"; }

class PlanRequest {
 public:
  template <class Desc>
  PlanRequest(const Desc& desc,
              kiln_status (*plan_op)(kiln_context*, const Desc*, const kiln_plan_options*, kiln_plan**))
      : op_(op_name(desc)),
        desc_(std::make_shared<const Desc>(desc)),
        plan_([plan_op](kiln_context* context, const kiln_plan_request& request, kiln_plan** plan) {
          return plan_op(context, static_cast<const Desc*>(request.desc), request.options, plan);
        }) {}

  // For kiln_warm_up. It points into this object.
  kiln_plan_request with(const kiln_plan_options* options) const { return {op_, desc_.get(), options}; }

  kiln_status operator()(kiln_context* context, const kiln_plan_options* options, kiln_plan** plan) const {
    return plan_(context, with(options), plan);
  }

 private:
  const char* op_;
  std::shared_ptr<const void> desc_;
  std::function<kiln_status(kiln_context*, const kiln_plan_request&, kiln_plan**)> plan_;
};

// Compiles the requests' pipelines side by side. A refusal is left for the plan that follows, whose caller
// can say what it was for.
inline void warm_up(kiln_context* context, std::span<const kiln_plan_request> requests) {
  static_cast<void>(kiln_warm_up(context, requests.data(), requests.size(), 0, nullptr));
}

}  // namespace kiln::bench
