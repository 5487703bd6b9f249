// Cases from the weights of a real model.
#pragma once

#include "bench/ops/op.h"

namespace kiln::bench {

struct CheckpointSelection {
  std::string path;
  uint32_t bits = 4;
  uint32_t group = 32;
  std::vector<uint32_t> rows = {1};
  std::string match = {};  // Part of a tensor's name.
};

// One recipe for each 2-D float tensor, read as outputs x inputs, at each row count. A recipe reads and
// quantises its matrix only when it generates its case.
Recipes checkpoint_recipes(const CheckpointSelection& selection);

}  // namespace kiln::bench
