#pragma once

#include "bench/ops/conv1x1/generate.h"
#include "bench/ops/conv1x1/lists.h"
#include "bench/ops/op.h"

namespace kiln::bench {

Op conv1x1_op();

// Refuses a spec that breaks a rule.
Recipe make_recipe(const Conv1x1Spec& spec);

// The latest weights that a run of recipes made, kept so that each row count need not make them again.
class WeightCache {
 public:
  const Tensors& get(const std::string& key, const std::function<Tensors()>& make);

 private:
  std::string key_;
  Tensors weights_;
};

// Neighbours that differ only in `m` share their weights, and so their packing and upload. One thread at a
// time may generate from these recipes.
Recipes recipes_sharing_weights(const Conv1x1Specs& specs);

}  // namespace kiln::bench
