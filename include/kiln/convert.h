/* Copies a tensor to another layout or type: NC4HW4 pack and unpack. */
#ifndef KILN_CONVERT_H
#define KILN_CONVERT_H

#include "kiln/plan.h"
#include "kiln/program.h"

typedef struct kiln_convert_desc {
  uint32_t rows;
  uint32_t channels;
  uint32_t pixels; /* H x W of one image, a divisor of `rows`; 0 means one image. */
  kiln_type x_type;
  kiln_type y_type; /* KILN_TYPE_NONE takes x_type. */
  kiln_layout x_layout;
  kiln_layout y_layout;
} kiln_convert_desc;

/* Does not run in place. */
typedef struct kiln_convert_views {
  kiln_view x;
  kiln_view y;
  kiln_view scratch;
} kiln_convert_views;

KILN_API kiln_status kiln_convert_plan(kiln_context* context, const kiln_convert_desc* desc,
                                       const kiln_plan_options* options, kiln_plan** plan);
KILN_API kiln_status kiln_convert_record(kiln_program* program, const kiln_plan* plan,
                                         const kiln_convert_views* views);

#endif
