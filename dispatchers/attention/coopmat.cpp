// The coopmat path: shaders/attention/coopmat.comp.
#include <algorithm>
#include <bit>

#include "dispatchers/attention/planner.h"
#include "dispatchers/error.h"

namespace kiln::attention {
namespace {

const shaders::SquarePart& choose_square(const DeviceFacts& device) {
  const shaders::SquarePart* best = nullptr;
  for (const FragmentLayout& layout : device.fragments) {
    if (layout.attention && (best == nullptr || layout.attention->side > best->side))
      best = &*layout.attention;
  }
  if (best == nullptr)
    throw Error(KILN_UNSUPPORTED, "the device has no square matrix whose sums are laid out as its A");
  return *best;
}

// The most value steps that shaders/common/unroll.h unrolls.
constexpr uint32_t kMostValueSteps = 16;
constexpr uint32_t kMostShortKeys = 1024;

struct Tile {
  uint32_t side = 0;
  uint32_t value_subgroups = 1;
  uint32_t row_subgroups = 1;
  uint32_t fragments = 1;
  uint32_t key_steps = 1;

  uint32_t rows() const { return row_subgroups * fragments * side; }
  uint32_t keys() const { return key_steps * side; }
  uint32_t shared_memory(const kiln_attention_desc& desc) const {
    return stage_memory(keys(), round_up(desc.head_size, side) / 8) +
           stage_memory(keys(), round_up(desc.value_size, side * value_subgroups) / 8) + rows() * 4 +
           kSmallSharedMemory;
  }
};

Tile choose_tile(const Problem& problem, const shaders::SquarePart& square, const DeviceFacts& device,
                 Choices& choices) {
  const kiln_attention_desc& desc = problem.desc;
  const uint32_t lane_elements = square.side * square.side / square.lanes;
  const uint32_t sum_fragments = std::max(device.profile().attention_sums / lane_elements, 1u);
  const uint32_t value_steps = divide_up(desc.value_size, square.side);
  const uint32_t most_subgroups = std::max(device.workgroup_size() / square.lanes, 1u);
  // A few fragments of rows on a short cache do better as more workgroups than as one tile.
  const bool is_small = problem.rows() <= 4 * square.side &&
                        problem.visible_keys(problem.rows()) <= kMostShortKeys &&
                        uint64_t{desc.batch} * desc.kv_heads * 4 <= device.units();
  const uint32_t row_fragments = is_small ? 1 : std::bit_ceil(divide_up(problem.rows(), square.side));

  // Four subgroups keep the loads wide. Values are divided where rows are too few, or the sums too many.
  Tile tile{.side = square.side};
  const uint32_t for_sums = std::bit_ceil(divide_up(value_steps, sum_fragments));
  const uint32_t wanted = std::min(std::max(for_sums, 4 / row_fragments), most_subgroups);
  const uint32_t needed = std::bit_ceil(divide_up(value_steps, kMostValueSteps));
  tile.value_subgroups = choices.power_of_two("value_subgroups", std::max(wanted, needed), 16);
  require_support(tile.value_subgroups >= needed, "this value size needs at least {} value_subgroups",
                  needed);
  tile.row_subgroups = choices.power_of_two(
      "row_subgroups", std::min({most_subgroups / tile.value_subgroups, row_fragments, 4u}), 16);

  // A second fragment halves the reads of shared memory, if small heads leave the registers for it.
  const uint64_t workgroups =
      uint64_t{desc.batch} * desc.kv_heads * divide_up(problem.rows(), 2 * tile.rows());
  const bool has_room =
      2 * divide_up(std::max(desc.head_size, desc.value_size), square.side) <= sum_fragments &&
      desc.mask_type == KILN_TYPE_NONE;
  const bool has_work = problem.rows() > tile.rows() && workgroups >= uint64_t{2} * device.units();
  tile.fragments = choices.power_of_two("fragments", has_room && has_work ? 2 : 1, 4);

  // Short tiles let more workgroups be resident, which is what a long cache and few rows need.
  const bool streams = row_fragments <= 2 && problem.visible_keys(tile.rows()) > kMostUnsplitKeys;
  tile.key_steps = std::max(sum_fragments / (streams ? 4 : 2), 1u);
  while (tile.key_steps > 1 && tile.shared_memory(desc) > device.shared_memory) tile.key_steps /= 2;
  tile.key_steps = choices.power_of_two("key_steps", tile.key_steps, 16);
  return tile;
}

}  // namespace

TiledKernel tile_coopmat(const Problem& problem, const DeviceFacts& device, Choices& choices) {
  const shaders::SquarePart& square = choose_square(device);
  const Tile tile = choose_tile(problem, square, device, choices);
  const uint32_t subgroups = tile.row_subgroups * tile.value_subgroups;
  // Only a long prefill has enough other work to hide its loads behind.
  const bool is_long_prefill =
      problem.desc.queries >= 1024 && tile.value_subgroups == 1 && tile.fragments == 1;
  const bool deep_prefetch =
      choices.flag("deep_prefetch", device.profile().deep_prefetch && !is_long_prefill);

  const uint32_t size = subgroups * square.lanes;
  const auto call = [=](const SharedParts& parts) {
    const bool appends = parts.tile.fresh_tokens != 0;
    const shaders::AttentionCoopmat kernel{.workgroup_size = size,
                                           .square = square,
                                           .fragments = tile.fragments,
                                           .value_subgroups = tile.value_subgroups,
                                           .tile_keys = tile.keys(),
                                           .deep_prefetch = deep_prefetch,
                                           .appending_slots = appends ? size : 1};
    return parts.fill(kernel).call();
  };
  const uint32_t unit_subgroups =
      tile.row_subgroups == 1 ? device.profile().decode_subgroups : device.profile().prefill_subgroups;
  return {.workgroup_size = size,
          .tile_rows = tile.rows(),
          .tile_keys = tile.keys(),
          .shared_memory = tile.shared_memory(problem.desc),
          .appending_memory = reduce_memory(size),
          .can_merge = true,
          .busy_workgroups = device.units() * std::max(unit_subgroups / subgroups, 1u),
          .call = call};
}

}  // namespace kiln::attention
