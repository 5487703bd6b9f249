#include "bench/ops/conv1x1/spec.h"

#include <bit>

#include "bench/support/error.h"

namespace kiln::bench {
namespace {

void validate_weights(const Conv1x1Spec& spec) {
  const uint32_t bits = spec.bits;
  require((bits >= 2 && bits <= 6) || bits == 8 || bits == 16 || bits == 32,
          "bits must be 2 to 6, or 8, or 16 or 32 for floats, not {}", bits);
  require(spec.is_dense() || spec.group % 16 == 0 || spec.group >= spec.k,
          "group must be a multiple of 16, or 0 or at least K for one scale an output, not {}", spec.group);
  require(spec.scale_type != KILN_TYPE_NONE, "scale_type must be f16 or f32");
  const uint32_t block_inputs = spec.is_gguf() ? gguf_format(spec.encoding).block_inputs : 1;
  require(spec.k % block_inputs == 0, "these GGUF blocks need K to be a multiple of {}, not {}", block_inputs,
          spec.k);
  if (spec.encoding == Encoding::kMatMulNBits) {
    require(bits == 2 || bits == 4 || bits == 8, "matmul_nbits needs 2, 4 or 8 bits, not {}", bits);
    require(spec.group >= 16 && std::has_single_bit(spec.group),
            "matmul_nbits needs group to be a power of two from 16 up, not {}", spec.group);
    require(!spec.offsets, "matmul_nbits takes zero_points, not offsets");
  } else {
    require(spec.zero_points == ZeroPoints::kNone, "zero_points need encoding=matmul_nbits");
    require(!spec.offsets || !spec.is_dense(), "offsets need codes of 2 to 8 bits");
  }
}

void validate_fusions(const Conv1x1Spec& spec) {
  require(
      spec.norm != KILN_NORM_NONE || (spec.gamma_type == KILN_TYPE_NONE && spec.beta_type == KILN_TYPE_NONE),
      "'gamma' and 'beta' need norm=rms or norm=layer");
  require(spec.eps >= 0, "eps must be 0 or more, not {}", spec.eps);
  require(!spec.gated || spec.n % 4 == 0, "gated weights need N to be a multiple of 4, not {}", spec.n);
  if (spec.y2_outputs == 0 && spec.y3_outputs == 0) return;
  require(spec.y2_outputs > 0, "y3_outputs needs y2_outputs");
  require(size_t{spec.y2_outputs} + spec.y3_outputs < spec.n,
          "y2_outputs and y3_outputs must leave some of the N = {} outputs to 'y'", spec.n);
  require(spec.n % 2 == 0 && spec.y2_outputs % 2 == 0 && spec.y3_outputs % 2 == 0,
          "N, y2_outputs and y3_outputs must be even, not {}, {} and {}", spec.n, spec.y2_outputs,
          spec.y3_outputs);
  require(!spec.gated && spec.residual_type == KILN_TYPE_NONE && spec.y_layout == KILN_LAYOUT_ROWS,
          "y2_outputs rules out gated, a 'residual' and y_layout=nc4hw4");
}

kiln_weight_format weight_format(const Conv1x1Spec& spec) {
  kiln_weight_format format{};
  format.outputs = spec.n;
  format.inputs = spec.k;
  format.bits = spec.bits;
  if (spec.is_dense()) return format;
  format.group = spec.group >= spec.k ? 0 : spec.group;
  // Packing widens float zero points, and the scales with them.
  format.scale_type = spec.zero_points == ZeroPoints::kFloat ? KILN_TYPE_F32 : spec.scale_type;
  if (spec.offsets) format.mapping = spec.is_gguf() ? KILN_CODES_MINIMUM : KILN_CODES_OFFSET;
  if (spec.zero_points != ZeroPoints::kNone) format.mapping = KILN_CODES_ZERO_POINT;
  if (spec.has_super_groups()) format.super_group = gguf_format(spec.encoding).block_inputs;
  return format;
}

}  // namespace

std::vector<uint32_t> Conv1x1Spec::stack() const {
  std::vector<uint32_t> outputs = {y_outputs(), gated ? y_outputs() : y2_outputs, y3_outputs};
  std::erase(outputs, 0);
  return outputs;
}

Fields weight_fields(Conv1x1Spec& spec) {
  return {
      attribute(
          field("encoding", spec.encoding,
                {"plain", "q4_0", "q4_1", "q5_0", "q5_1", "q8_0", "q4_k", "q5_k", "q6_k", "matmul_nbits"})),
      attribute(field("bits", spec.bits)),
      attribute(field("group", spec.group)),
      field("offsets", spec.offsets),
      field("scale_type", spec.scale_type),
      field("zero_points", spec.zero_points, {"none", "packed", "float"}),
  };
}

Fields fields_of(Conv1x1Spec& spec) {
  const std::vector<std::string> layouts = {"rows", "nc4hw4"};
  const Fields sizes = {size_field("m", "rows", spec.m), size_field("n", "outputs", spec.n),
                        size_field("k", "inputs", spec.k)};
  const Fields others = {
      field("x_type", spec.x_type),
      attribute(field("y_type", spec.y_type)),
      field("bias_type", spec.bias_type),
      field("residual_type", spec.residual_type),
      attribute(field("in_place", spec.in_place)),
      attribute(field("x_layout", spec.x_layout, layouts)),
      attribute(field("y_layout", spec.y_layout, layouts)),
      attribute(field("pixels", spec.pixels)),
      attribute(field("activation", spec.activation, {"none", "relu", "relu6", "silu", "gelu"})),
      attribute(field("norm", spec.norm, {"none", "rms", "layer"})),
      field("gamma_type", spec.gamma_type),
      field("beta_type", spec.beta_type),
      attribute(field("eps", spec.eps)),
      attribute(field("gated", spec.gated)),
      attribute(field("y2_outputs", spec.y2_outputs)),
      attribute(field("y3_outputs", spec.y3_outputs)),
      field("values", spec.values,
            {"random", "large_sums", "large_scales", "outliers", "large_mean", "one_hot", "huge_inputs",
             "tiny_inputs", "mixed_rows"}),
  };
  return join({sizes, weight_fields(spec), others});
}

Conv1x1Spec validated(Conv1x1Spec spec) {
  if (spec.is_gguf()) {
    const GgufFormat& gguf = gguf_format(spec.encoding);
    spec.bits = gguf.bits;
    spec.group = gguf.group;
    spec.offsets = gguf.has_minimums;
    spec.scale_type = KILN_TYPE_F16;
  }
  require(spec.m > 0 && spec.n > 0 && spec.k > 0, "M, N and K must be at least 1, not {}, {} and {}", spec.m,
          spec.n, spec.k);
  validate_weights(spec);
  validate_fusions(spec);
  require(spec.x_type != KILN_TYPE_NONE, "x_type must be f16 or f32");
  require(spec.pixels == 0 || spec.m % spec.pixels == 0,
          "pixels must divide the M = {} rows of 'x', not be {}", spec.m, spec.pixels);
  require(!spec.in_place || spec.residual_type == spec.output_type(),
          "in_place needs a 'residual' of the output's type");
  require(spec.values < Conv1x1Values::kHugeInputs || spec.x_type == KILN_TYPE_F32,
          "values beyond f16's range need x_type=f32");
  require(spec.values != Conv1x1Values::kLargeScales || !spec.is_dense(),
          "values=large_scales needs codes of 2 to 8 bits");
  return spec;
}

kiln_conv1x1_desc describe(const Conv1x1Spec& spec) {
  return {.rows = spec.m,
          .pixels = spec.pixels,
          .weights = weight_format(spec),
          .x_type = spec.x_type,
          .y_type = spec.y_type,
          .bias_type = spec.bias_type,
          .residual_type = spec.residual_type,
          .x_layout = spec.x_layout,
          .y_layout = spec.y_layout,
          .activation = spec.activation,
          .norm = {spec.norm, spec.gamma_type, spec.beta_type, spec.norm != KILN_NORM_NONE ? spec.eps : 0},
          .gated = spec.gated,
          .y2_outputs = spec.y2_outputs,
          .y3_outputs = spec.y3_outputs};
}

}  // namespace kiln::bench
