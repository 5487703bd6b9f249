#include "dispatchers/weights/stack.h"

#include <algorithm>
#include <tuple>

#include "dispatchers/error.h"
#include "dispatchers/rules.h"

namespace kiln {
namespace {

// Also fills `ends`.
kiln_weight_format stacked_format(std::span<const WeightSource> sources, std::vector<uint32_t>& ends) {
  require(!sources.empty(), "weights: a stack needs at least one source");
  const auto shared_fields = [](const kiln_weight_format& format) {
    return std::tie(format.inputs, format.bits, format.group, format.scale_type, format.mapping,
                    format.super_group);
  };
  kiln_weight_format stacked = sources.front().layout().format;
  stacked.outputs = 0;
  for (const WeightSource& source : sources) {
    require(shared_fields(source.layout().format) == shared_fields(stacked),
            "weights: source {} of the stack differs from the first in its inputs, bits, group, scale type, "
            "mapping or super-group",
            ends.size());
    stacked.outputs += source.layout().format.outputs;
    require_dimension("weights: the stack's outputs", stacked.outputs);
    ends.push_back(stacked.outputs);
  }
  return stacked;
}

}  // namespace

WeightStack::WeightStack(std::span<const kiln_weight_source> sources)
    : sources_(sources.begin(), sources.end()), layout_(stacked_format(sources_, ends_)) {}

std::pair<const WeightSource&, uint32_t> WeightStack::locate(uint32_t output) const {
  const auto index = static_cast<size_t>(std::ranges::upper_bound(ends_, output) - ends_.begin());
  return {sources_[index], index == 0 ? output : output - ends_[index - 1]};
}

}  // namespace kiln
