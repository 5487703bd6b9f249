// Work that is past a binding, a grid or the budget is divided, and still gives the golden's values.
#include <fmt/format.h>
#include <gmock/gmock.h>

#include "tests/library/support/device.h"
#include "tests/library/views/placed_run.h"

namespace kiln::test {
namespace {

constexpr kiln_caps kTinyDevice = {.binding_size = 4096, .workgroups = 7, .shared_memory = 16384};

// Each has a tensor past 4096 bytes.
const std::vector<std::string> kPortableShapes = {
    "conv1x1 m=70 n=20 k=67 residual_type=f32 norm=rms",
    "conv1x1 m=3 n=301 k=64 bias_type=f16 residual_type=f16 offsets=1",
    "conv1x1 m=9 n=280 k=64 bias_type=f16 residual_type=f16 gated=1 activation=silu",
    "conv1x1 m=2 n=200 k=40 bits=16 y2_outputs=70 y3_outputs=50",
    "conv1x1 m=45 pixels=5 n=142 k=60 x_layout=nc4hw4 y_layout=nc4hw4",
    "conv1x1 m=180 pixels=90 n=30 k=27 x_layout=nc4hw4 y_layout=nc4hw4 residual_type=f32",
    "conv1x1 m=90 n=40 k=32 x_layout=nc4hw4 y2_outputs=8",
    ("attention batch=9 queries=2 keys=20 heads=4 kv_heads=2 head_size=16 kv_len=1 q_offset=1"
     " causal=1 mask=random mask_per_sequence=1"),
    ("attention batch=2 queries=40 keys=150 heads=4 kv_heads=2 head_size=16 kv_len=1 causal=1"
     " window=70 sinks_type=f16"),
    "attention batch=2 queries=50 keys=60 heads=2 kv_heads=1 head_size=13 q_offset=1 causal=1 mask=random",
    ("attention queries=40 keys=60 heads=4 kv_heads=2 head_size=12 mask=random mask_per_head=1"
     " sinks_type=f16 causal=1"),
    "attention queries=40 keys=12 heads=4 kv_heads=2 head_size=16 mask=random mask_per_head=1",
    ("attention batch=3 queries=2 keys=90 heads=2 kv_heads=2 head_size=16 kv_len=1 block_keys=7"
     " v_type=q8 appends=1 pairs=4"),
    ("attention queries=37 keys=90 heads=2 kv_heads=2 head_size=16 kv_len=1 causal=1 appends=1"
     " pairs=4 positions=90"),
    "kv_append batch=2 tokens=70 keys=150 kv_heads=2 head_size=16",
    "kv_append batch=3 tokens=5 keys=70 kv_heads=2 head_size=16 block_keys=8 cache_type=q8",
    "layer_norm m=70 c=67 beta_type=f16",
    "rope tokens=70 heads=3 head_size=14 positions=9",
    "softmax m=70 c=67 choose.pieces=9",
    "elementwise m=70 c=67",
    "elementwise m=70 c=67 b_is_row=1",
    "embedding tokens=70 vocabulary=300 width=67",
    "top_k m=9 c=1100 k=100 has_values=1 x_type=f16",
    "convert m=70 c=67 y_type=f32",
    "convert m=202 pixels=101 c=30 x_layout=nchw",
    "convert m=101 c=30 x_layout=nc4hw4 y_layout=nchw y_type=f32",
    "convert m=70 pixels=7 c=67 x_layout=nchw y_layout=nc4hw4",
};

const std::vector<std::string> kMatrixShapes = {
    "conv1x1 m=3 n=301 k=64 residual_type=f16 choose.staged=0" + kSmallProduct,
    "conv1x1 m=9 n=76 k=256 gated=1 choose.staged=1 choose.splits=2" + kSmallProduct,
    "attention queries=9 keys=300 heads=2 kv_heads=2 head_size=8 kv_len=1 causal=1" + kSmallTile,
    "attention batch=2 queries=2 keys=100 heads=2 kv_heads=2 head_size=8 kv_len=1 block_keys=7" + kSmallTile,
};

void expect_divided(const std::vector<std::string>& shapes, kiln_path path, Placing placing) {
  const ContextHandle context = open_coarse_context(kTinyDevice);
  if (const char* obstacle = kiln_context_device(context.get())->path_obstacles[path])
    GTEST_SKIP() << obstacle;
  for (const std::string& shape : shapes) {
    const PlacedRun run =
        run_placed(context.get(), fmt::format("{} path={}", shape, kiln_path_name(path)), placing);
    EXPECT_GT(run.plan.dispatches.size(), 1) << shape;
  }
}

TEST(PastOneBinding, Coopmat) { expect_divided(kMatrixShapes, KILN_PATH_COOPMAT, Placing::kDense); }
TEST(PastOneBinding, Subgroup) { expect_divided(kPortableShapes, KILN_PATH_SUBGROUP, Placing::kDense); }
TEST(PastOneBinding, NosubgroupAndLoose) {
  expect_divided(kPortableShapes, KILN_PATH_NOSUBGROUP, Placing::kLoose);
}

TEST(PastOneBinding, AVocabularyOf151936By2048RunsUnder128MiB) {
  const ContextHandle context = open_coarse_context({.binding_size = uint64_t{128} << 20});
  for (const char* shape : {"conv1x1 m=1 n=151936 k=2048 y_type=f32 path=nosubgroup",
                            "embedding tokens=40 vocabulary=151936 width=2048"}) {
    EXPECT_EQ(run_placed(context.get(), shape, Placing::kDense).plan.dispatches.size(), 2) << shape;
  }
}

TEST(WorkBudget, CutsOneLongAttentionAndOneLargeProduct) {
  constexpr uint64_t kBudget = 1 << 20;
  const ContextHandle context = open_coarse_context({}, kBudget);
  for (const std::string& trial :
       {"attention queries=64 keys=600 heads=2 kv_heads=2 head_size=8 causal=1" + kSmallTile,
        "attention queries=1 keys=30000 heads=2 kv_heads=2 head_size=8 choose.splits=40 "
        "choose.merges_itself=1" +
            kSmallTile,
        std::string("attention queries=64 keys=600 heads=2 kv_heads=2 head_size=8 causal=1 path=nosubgroup"),
        std::string("conv1x1 m=64 n=256 k=256 path=nosubgroup")}) {
    const bool needs_matrices = !trial.ends_with("nosubgroup");
    if (needs_matrices && kiln_context_device(context.get())->path_obstacles[KILN_PATH_COOPMAT] != nullptr)
      continue;
    const PlacedRun run = run_placed(context.get(), trial, Placing::kDense);
    EXPECT_GT(run.dispatches, run.plan.dispatches.size()) << trial;
    EXPECT_LE(run.largest_cost, kBudget) << trial;
  }
}

}  // namespace
}  // namespace kiln::test
