// Everything about a conv1x1 case but its data. docs/cli.md lists the fields as KEY=VALUE arguments.
#pragma once

#include "bench/ops/conv1x1/encoding.h"
#include "bench/ops/fields.h"
#include "bench/support/arithmetic.h"
#include "kiln/conv1x1.h"

namespace kiln::bench {

enum class ZeroPoints { kNone, kPacked, kFloat };

enum class Conv1x1Values {
  kRandom,
  kLargeSums,    // Partial sums pass 65504, then cancel.
  kLargeScales,  // Scales fit f16, but the weights that they give do not.
  kOutliers,     // A few inputs are a thousand times the rest.
  kLargeMean,    // Inputs are all near a thousand.
  kOneHot,       // Each row has one input that is not zero, so no weight's error can hide in a sum.
  kHugeInputs,   // f32 inputs above f16's range.
  kTinyInputs,   // f32 inputs far below it.
  kMixedRows     // f32 rows of very different magnitudes.
};

struct Conv1x1Spec {
  uint32_t m = 1;
  uint32_t n = 1;
  uint32_t k = 1;
  Encoding encoding = Encoding::kPlain;  // GGUF encodings fix the five fields after this one.
  uint32_t bits = 4;                     // 2 to 6, or 8, for codes; 16 or 32 for floats.
  uint32_t group = 32;                   // 0 gives each output one scale.
  bool offsets = false;                  // For plain codes.
  kiln_type scale_type = KILN_TYPE_F16;
  ZeroPoints zero_points = ZeroPoints::kNone;  // For MatMulNBits.
  kiln_type x_type = KILN_TYPE_F16;
  kiln_type y_type = KILN_TYPE_NONE;
  kiln_type bias_type = KILN_TYPE_NONE;
  kiln_type residual_type = KILN_TYPE_NONE;
  bool in_place = false;  // y overwrites the residual.
  kiln_layout x_layout = KILN_LAYOUT_ROWS;
  kiln_layout y_layout = KILN_LAYOUT_ROWS;
  uint32_t pixels = 0;
  kiln_activation activation = KILN_ACTIVATION_NONE;
  kiln_norm_kind norm = KILN_NORM_NONE;
  kiln_type gamma_type = KILN_TYPE_NONE;
  kiln_type beta_type = KILN_TYPE_NONE;
  float eps = 1e-5F;
  bool gated = false;  // With these three, `n` counts the outputs of the whole stack of weights.
  uint32_t y2_outputs = 0;
  uint32_t y3_outputs = 0;
  Conv1x1Values values = Conv1x1Values::kRandom;

  bool is_dense() const { return bits >= 16; }
  bool is_gguf() const { return encoding != Encoding::kPlain && encoding != Encoding::kMatMulNBits; }
  bool has_super_groups() const { return is_gguf() && gguf_format(encoding).block_inputs != group; }
  size_t group_size() const { return group == 0 ? k : group; }
  size_t groups() const { return ceil_div(k, group_size()); }
  // The code that stands for zero, where there are no zero points.
  uint32_t middle_code() const { return 1U << (bits - 1); }
  kiln_type output_type() const { return y_type == KILN_TYPE_NONE ? x_type : y_type; }
  uint32_t y_outputs() const { return gated ? n / 2 : n - y2_outputs - y3_outputs; }
  // The outputs of each matrix in the stack.
  std::vector<uint32_t> stack() const;
};

Fields fields_of(Conv1x1Spec& spec);
// Those from `encoding` to `zero_points`.
Fields weight_fields(Conv1x1Spec& spec);

// Fills in what the encoding implies, and refuses a spec that breaks a rule.
Conv1x1Spec validated(Conv1x1Spec spec);

// `spec` has been validated.
kiln_conv1x1_desc describe(const Conv1x1Spec& spec);

}  // namespace kiln::bench
