#pragma once

#include <functional>

#include "dispatchers/attention/problem.h"

namespace kiln::attention {

OpPlan plan(const kiln_attention_desc& desc, const DeviceFacts& device, const kiln_plan_options& options);

// Up to here, walking the keys costs less than the dispatch that would merge their splits.
inline constexpr uint32_t kMostUnsplitKeys = 192;
// Shared memory that shaders/attention/tile.h takes, with room for its alignment.
inline constexpr uint32_t kMaskScanMemory = 16;

// One path's kernel, before its keys are split among workgroups.
struct TiledKernel {
  uint32_t tile_rows = 0;
  uint32_t tile_keys = 0;
  uint32_t shared_memory = 0;
  // Workgroups that keep the device busy.
  uint32_t busy_workgroups = 0;
  std::function<pack::KernelCall(const shaders::ResultPart&, const shaders::TilePart&)> call;
};

TiledKernel tile_coopmat(const Problem& problem, const DeviceFacts& device, Choices& choices);
TiledKernel tile_portable(const Problem& problem, const DeviceFacts& device, Choices& choices,
                          kiln_path path);

}  // namespace kiln::attention
