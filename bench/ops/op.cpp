#include "bench/ops/op.h"

#include "bench/ops/attention/op.h"
#include "bench/ops/conv1x1/op.h"
#include "bench/ops/fields.h"

namespace kiln::bench {

const std::vector<Op>& all_ops() {
  static const std::vector<Op> ops = {conv1x1_op(), attention_op()};
  return ops;
}

const Op& find_op(const std::string& name) {
  std::vector<std::string> names;
  for (const Op& op : all_ops()) names.push_back(op.name);
  return all_ops()[parse_word("op", names, name)];
}

}  // namespace kiln::bench
