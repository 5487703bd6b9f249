#include "tests/library/conformance/ops/weights.h"
#include "tests/library/conformance/suite.h"
#include "tests/library/support/device.h"

namespace kiln::test {
namespace {

const std::vector<kiln_path> kOnePath = {KILN_PATH_NOSUBGROUP};

// These ops compile quickly, so their hard cases are all that `kiln verify` runs.
OpSuite suite_of(const std::string& op, const Grid& grid) {
  return {
      .op = op, .grids = {grid}, .hard_cases = bench::find_op(op).verification_recipes(false, test_seed())};
}

}  // namespace

std::vector<OpSuite> small_op_suites() {
  const std::string types = " x_type=f16|f32 y_type=f16|f32";
  const std::vector<std::string> in_place_types = {"in_place=1 x_type=f16 y_type=f32",
                                                   "in_place=1 x_type=f32 y_type=f16"};
  const std::string rows = "m=1|37 c=333|1028|1040 in_place=0|1 choose.lanes=1|4|32|512" + types;
  const auto norm = [&](const std::string& gammas) {
    return Grid{.paths = kPortablePaths,
                .kernels = "norm",
                .factors = rows + " beta_type=none|f16|f32 gamma_type=" + gammas,
                .exclusions = in_place_types,
                .fixed_constants = "NORM X_NC4HW4"};
  };

  return {
      suite_of("rms_norm", norm("f16|f32")),
      suite_of("layer_norm", norm("none|f16|f32")),
      suite_of("softmax", {.paths = kPortablePaths,
                           .kernels = "softmax",
                           .factors = rows + " scale=1|3 choose.pieces=1|5",
                           .exclusions = in_place_types}),
      suite_of("rope", {.paths = kOnePath,
                        .kernels = "rope",
                        .factors = "tokens=1|13 heads=3 head_size=13|64|258 pairs=0|3|4 interleaved=0|1"
                                   " table_type=f16|f32 in_place=0|1" +
                                   types,
                        .exclusions = in_place_types,
                        .fixed_constants = "WORKGROUP_SIZE"}),
      suite_of("kv_append",
               {.paths = kPortablePaths,
                .kernels = "kv_append",
                .factors = "batch=4 tokens=1|9 keys=40 kv_heads=1|3 head_size=8|40|512 x_type=f16|f32"
                           " cache_type=f16|f32|q8|q4 block_keys=0|7|16",
                .fixed_constants = "WORKGROUP_SIZE VALUE_SIZE V_TYPE HAS_KV_LEN QK_GAMMA_TYPE"
                                   " ROTATED_PAIRS TABLE_TYPE INTERLEAVED"}),
      suite_of("elementwise",
               {.paths = kOnePath,
                .kernels = "elementwise",
                .factors = "m=2|5 c=333|64 operation=add|multiply|silu_gate|gelu_gate a_type=f16|f32"
                           " b_type=f16|f32 y_type=f16|f32 b_is_row=0|1 in_place=0|a|b",
                .exclusions = {"in_place=a a_type=f16 y_type=f32", "in_place=a a_type=f32 y_type=f16",
                               "in_place=b b_type=f16 y_type=f32", "in_place=b b_type=f32 y_type=f16",
                               "in_place=b b_is_row=1"},
                .fixed_constants = "WORKGROUP_SIZE"}),
      suite_of("embedding", {.paths = kOnePath,
                             .kernels = "embedding",
                             .factors = kWeightFactors + " tokens=1|9 vocabulary=45 y_type=f16|f32 scale=1|3",
                             .exclusions = with_weight_exclusions({}),
                             .fixed_constants = "WORKGROUP_SIZE"}),
      suite_of("top_k",
               {.paths = kOnePath,
                .kernels = "top_k",
                .factors = "m=1|3 c=13|333|9001 k=1|5|200 x_type=f16|f32 has_values=0|1 values=random|ties",
                .exclusions = {"c=13 k=200"},
                .second_kernels = {{"k=1", "c x_type has_values"}}}),
      suite_of("convert",
               {.paths = kOnePath,
                .kernels = "convert",
                .factors =
                    "m=30 pixels=0|5|1 c=3|8|37 x_layout=rows|nc4hw4|nchw y_layout=rows|nc4hw4|nchw" + types,
                .second_kernels = {{"x_layout=rows", "c"}},
                .fixed_constants = "WORKGROUP_SIZE"}),
  };
}

}  // namespace kiln::test
