#pragma once

#include "dispatchers/conv1x1/problem.h"
#include "dispatchers/planners.h"

namespace kiln::conv1x1 {

// The paths behind plan().
void dispatch_coopmat(const Problem& problem, const DeviceFacts& device, Choices& choices, OpPlan& plan);
void dispatch_portable(const Problem& problem, const DeviceFacts& device, Choices& choices, OpPlan& plan);

// A kernel whose grid runs across the outputs along y.
struct Product {
  std::function<pack::KernelCall(const shaders::WeightsPart&)> call;
  std::array<uint32_t, 3> workgroups{};
  uint32_t workgroup_pairs = 0;
  uint32_t shared_memory = 0;
};

// Adds a dispatch for each window of the weights.
void dispatch_product(const Problem& problem, const Product& product, const DeviceFacts& device,
                      OpPlan& plan);
// Adds the dispatch that turns f32 sums into the outputs. `kernel` says where the sums are.
void dispatch_finish(const Problem& problem, shaders::Conv1x1Finish kernel, const DeviceFacts& device,
                     OpPlan& plan);

}  // namespace kiln::conv1x1
