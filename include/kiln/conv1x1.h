/* y = activation(x * weights^T + bias) + residual: a 1x1 convolution, or a linear layer. */
#ifndef KILN_CONV1X1_H
#define KILN_CONV1X1_H

#include "kiln/norm.h"
#include "kiln/plan.h"
#include "kiln/program.h"
#include "kiln/weights.h"

typedef KILN_ENUM(kiln_activation) {
  KILN_ACTIVATION_NONE = 0,
  KILN_ACTIVATION_RELU = 1,
  KILN_ACTIVATION_RELU6 = 2,
  KILN_ACTIVATION_SILU = 3,
  KILN_ACTIVATION_GELU = 4 /* The tanh form. */
} kiln_activation;

typedef struct kiln_conv1x1_desc {
  uint32_t rows;   /* M: tokens, or images x pixels. */
  uint32_t pixels; /* H x W of one NC4HW4 image, a divisor of `rows`; 0 means one image. */
  kiln_weight_format weights;
  kiln_type x_type;
  kiln_type y_type;        /* KILN_TYPE_NONE takes x_type. */
  kiln_type bias_type;     /* Optional. */
  kiln_type residual_type; /* Optional. The residual has y's layout. */
  kiln_layout x_layout;
  kiln_layout y_layout;
  kiln_activation activation;

  /* Optional: each row of x is normalised first. */
  kiln_norm norm;
  /* The weights and the bias are a gate's stacked on an up projection's, each with the same even number of
   * outputs, and y has that many: y = activation(gate) * up + residual. */
  bool gated;
  /* Optional: the last outputs go to y2 and then y3, as with stacked Q, K and V weights. All three tensors
   * have y_type, rows and an even width. Rules out `gated` and a residual. */
  uint32_t y2_outputs;
  uint32_t y3_outputs;
} kiln_conv1x1_desc;

/* Runs in place: y may be the residual. */
typedef struct kiln_conv1x1_views {
  kiln_view x;
  kiln_view weights; /* Packed, in the format that the plan was given. */
  kiln_view bias;
  kiln_view residual;
  kiln_view gamma; /* These two are the norm's. */
  kiln_view beta;
  kiln_view y;
  kiln_view y2;
  kiln_view y3;
  kiln_view scratch;
} kiln_conv1x1_views;

KILN_API kiln_status kiln_conv1x1_plan(kiln_context* context, const kiln_conv1x1_desc* desc,
                                       const kiln_plan_options* options, kiln_plan** plan);
KILN_API kiln_status kiln_conv1x1_record(kiln_program* program, const kiln_plan* plan,
                                         const kiln_conv1x1_views* views);

#endif
