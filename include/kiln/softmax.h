/* The softmax of each row. -infinity weighs nothing, and a row of nothing else gives zeros. */
#ifndef KILN_SOFTMAX_H
#define KILN_SOFTMAX_H

#include "kiln/plan.h"
#include "kiln/program.h"

typedef struct kiln_softmax_desc {
  uint32_t rows;
  uint32_t columns;
  float scale; /* Multiplies x first. Positive; 0 takes 1. */
  kiln_type x_type;
  kiln_type y_type; /* KILN_TYPE_NONE takes x_type. */
} kiln_softmax_desc;

/* Runs in place: y may be x. */
typedef struct kiln_softmax_views {
  kiln_view x;
  kiln_view y;
  kiln_view scratch;
} kiln_softmax_views;

KILN_API kiln_status kiln_softmax_plan(kiln_context* context, const kiln_softmax_desc* desc,
                                       const kiln_plan_options* options, kiln_plan** plan);
KILN_API kiln_status kiln_softmax_record(kiln_program* program, const kiln_plan* plan,
                                         const kiln_softmax_views* views);

#endif
