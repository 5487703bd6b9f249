// kiln/warm_up.h.
#include <algorithm>
#include <array>
#include <string_view>

#include "dispatchers/planners.h"
#include "host/api/handles.h"
#include "host/api/status.h"
#include "host/attempt.h"
#include "kiln/kiln.hpp"

namespace kiln {
namespace {

// An op's two ways to plan, with its description's type erased.
struct Op {
  std::string_view name;
  OpPlan (*plan_purely)(const kiln_plan_request&, const DeviceFacts&);
  kiln_status (*plan)(kiln_context*, const kiln_plan_request&, kiln_plan**);
};

template <class Desc, auto kPlanPurely, auto kPlan>
constexpr Op make_op(std::string_view name) {
  return {name,
          [](const kiln_plan_request& request, const DeviceFacts& device) {
            return kPlanPurely(given(static_cast<const Desc*>(request.desc), "desc"), device,
                               given_or_default(request.options));
          },
          [](kiln_context* context, const kiln_plan_request& request, kiln_plan** plan) {
            return kPlan(context, static_cast<const Desc*>(request.desc), request.options, plan);
          }};
}

#define KILN_LIST_OP(op) make_op<kiln_##op##_desc, op::plan, kiln_##op##_plan>(#op),
constexpr std::array kOps = {KILN_OPS(KILN_LIST_OP)};

const Op& op_of(const kiln_plan_request& request) {
  const std::string_view name = &given(request.op, "op");
  const auto found = std::ranges::find(kOps, name, &Op::name);
  require(found != kOps.end(), "there is no op \"{}\"", name);
  return *found;
}

// Any failure here shows again in make_plan, which can also take the next path.
void compile(Context& context, std::span<const kiln_plan_request> requests, uint32_t threads) {
  std::vector<pack::KernelCall> calls;
  for (const kiln_plan_request& request : requests) {
    attempt([&] {
      OpPlan plan = op_of(request).plan_purely(request, context.facts());
      for (Dispatch& dispatch : plan.dispatches) calls.push_back(std::move(dispatch.call));
    });
  }
  context.pipelines().compile_all(calls, threads);
}

PlanHandle make_plan(kiln_context* context, const kiln_plan_request& request, size_t index) {
  try {
    PlanHandle plan;
    const kiln_status status = op_of(request).plan(context, request, out(plan));
    if (status != KILN_OK) throw Error(status, kiln_last_error());
    return plan;
  } catch (const Error& error) {
    throw Error(error.status(), fmt::format("request {}: {}", index, error.what()));
  }
}

}  // namespace
}  // namespace kiln

kiln_status kiln_warm_up(kiln_context* context, const kiln_plan_request* requests, size_t count,
                         uint32_t threads, kiln_plan** plans) {
  return kiln::guard([&] {
    kiln::require(requests != nullptr || count == 0, "requests is NULL, but count is {}", count);
    kiln::compile(*kiln::given(context, "context").context, {requests, count}, threads);
    std::vector<kiln::PlanHandle> made;
    made.reserve(count);
    for (size_t i = 0; i < count; ++i) made.push_back(kiln::make_plan(context, requests[i], i));
    if (plans != nullptr)
      std::ranges::transform(made, plans, [](kiln::PlanHandle& plan) { return plan.release(); });
  });
}
