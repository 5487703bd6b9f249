#include "dispatchers/attention/appending.h"

#include <bit>

#include "dispatchers/error.h"
#include "dispatchers/kv_cache/cache.h"

namespace kiln::attention {
namespace {

// Every workgroup repeats the work, a round of heads at a time.
constexpr uint32_t kMostPreferredRounds = 3;
constexpr uint32_t kMostFreshTokens = 4;

// Fresh tokens are held as f16 or codes, and their buffers take the bindings of the mask and the sinks.
bool may_append_itself(const kiln_attention_desc& desc) {
  return desc.queries <= kMostFreshTokens && desc.q_type == KILN_TYPE_F16 && desc.k_type != KILN_TYPE_F32 &&
         desc.v_type != KILN_TYPE_F32 && desc.mask_type == KILN_TYPE_NONE &&
         (desc.sinks_type == KILN_TYPE_NONE || desc.qk_gamma_type == KILN_TYPE_NONE);
}

}  // namespace

uint32_t arrange_appending(const Problem& problem, const TiledKernel& kernel, const DeviceFacts& device,
                           Choices& choices, SharedParts& parts, OpPlan& plan) {
  const kiln_attention_desc& desc = problem.desc;
  const shaders::TokensPart tokens = problem.tokens_part();
  parts.tokens = {
      .q = tokens.q, .batch = desc.batch, .queries = desc.queries, .q_type = desc.q_type, .head_lanes = 1};
  if (!desc.appends) return 0;

  const uint64_t fresh_tokens = std::bit_ceil(desc.queries);
  const uint64_t memory =
      fresh_tokens * ((problem.group() + uint64_t{1}) * desc.head_size + desc.value_size) * 2 +
      kernel.appending_memory;
  const bool is_possible = may_append_itself(desc) && tokens.head_lanes <= kernel.workgroup_size &&
                           kernel.shared_memory + memory <= device.shared_memory;
  const uint64_t rounds =
      divide_up(fresh_tokens * (problem.group() + 2) * tokens.head_lanes, kernel.workgroup_size);
  if (choices.flag("appends_itself", is_possible && rounds <= kMostPreferredRounds)) {
    require_support(is_possible, "this kernel cannot append these tokens itself");
    parts.tokens = tokens;
    parts.rotation = problem.rotation_part();
    parts.tile.fresh_tokens = static_cast<uint32_t>(fresh_tokens);
    return static_cast<uint32_t>(memory);
  }

  parts.tokens.q = plan.reserve_scratch(
      input("q", desc.q_type, {desc.batch, desc.queries, desc.heads, desc.head_size}).size);
  kv_cache::dispatch_append({.heads = parts.heads,
                             .cache = parts.cache,
                             .tokens = tokens,
                             .rotation = problem.rotation_part(),
                             .prepared_q = parts.tokens.q},
                            device, plan);
  return 0;
}

}  // namespace kiln::attention
