#include "bench/llm/step_plans.h"

#include <algorithm>
#include <string_view>

#include "bench/support/error.h"
#include "bench/support/parallel.h"
#include "bench/support/text.h"

namespace kiln::bench {
namespace {

std::string prefix_of(const Call& call) { return fmt::format("{}.{}.", call.key.role, call.key.rows); }

PlanHandle make_plan(kiln_context* context, const Call& call, const kiln_plan_options& options) {
  const std::string prefix = prefix_of(call);
  std::vector<kiln_named_value> choices;
  for (const auto& [name, value] : std::span(options.choices, options.choice_count)) {
    if (std::string_view(name).starts_with(prefix)) choices.push_back({name + prefix.size(), value});
  }
  const kiln_plan_options own = {options.path, choices.data(), choices.size()};
  return concerning(fmt::format("{} for {} rows", call.key.role, call.key.rows), [&] {
    PlanHandle plan;
    check(call.plan(context, &own, out(plan)));
    return plan;
  });
}

}  // namespace

StepPlans::StepPlans(kiln_context* context, const std::vector<Call>& calls,
                     const kiln_plan_options& options) {
  std::vector<const Call*> distinct;
  for (const Call& call : calls) {
    if (plans_.try_emplace(call.key).second) distinct.push_back(&call);
  }
  for (const kiln_named_value& choice : std::span(options.choices, options.choice_count)) {
    const std::string_view name = choice.name;
    require(
        std::ranges::any_of(distinct, [&](const Call* call) { return name.starts_with(prefix_of(*call)); }),
        "--choose {} matches no call of this run; write ROLE.ROWS.NAME=VALUE", in_quotes(name));
  }
  parallel_for(distinct.size(),
               [&](size_t i) { plans_.at(distinct[i]->key) = make_plan(context, *distinct[i], options); });
}

size_t StepPlans::scratch_size() const {
  size_t size = 0;
  for (const auto& [key, plan] : plans_)
    size = std::max<size_t>(size, kiln_plan_describe(plan.get())->scratch_size);
  return size;
}

}  // namespace kiln::bench
