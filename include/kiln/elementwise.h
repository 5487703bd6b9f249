/* Sums, products and gates of two tensors. */
#ifndef KILN_ELEMENTWISE_H
#define KILN_ELEMENTWISE_H

#include "kiln/plan.h"
#include "kiln/program.h"

typedef KILN_ENUM(kiln_operation) {
  KILN_OPERATION_ADD = 0,
  KILN_OPERATION_MULTIPLY = 1,
  KILN_OPERATION_SILU_GATE = 2, /* silu(a) * b */
  KILN_OPERATION_GELU_GATE = 3  /* gelu(a) * b, in the tanh form. */
} kiln_operation;

typedef struct kiln_elementwise_desc {
  uint32_t rows;
  uint32_t columns;
  kiln_operation operation;
  kiln_type a_type;
  kiln_type b_type;
  kiln_type y_type; /* KILN_TYPE_NONE takes a_type. */
  bool b_is_row;    /* b is one row, which serves every row of a. */
} kiln_elementwise_desc;

/* Runs in place: y may be a, or a b of the same shape. */
typedef struct kiln_elementwise_views {
  kiln_view a;
  kiln_view b;
  kiln_view y;
  kiln_view scratch;
} kiln_elementwise_views;

KILN_API kiln_status kiln_elementwise_plan(kiln_context* context, const kiln_elementwise_desc* desc,
                                           const kiln_plan_options* options, kiln_plan** plan);
KILN_API kiln_status kiln_elementwise_record(kiln_program* program, const kiln_plan* plan,
                                             const kiln_elementwise_views* views);

#endif
