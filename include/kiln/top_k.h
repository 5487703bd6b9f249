/* The k largest values of each row, largest first. With k = 1 it is argmax.
 * Of equal values the first wins. -0 equals 0, and NaN ranks below -infinity. */
#ifndef KILN_TOP_K_H
#define KILN_TOP_K_H

#include "kiln/plan.h"
#include "kiln/program.h"

typedef struct kiln_top_k_desc {
  uint32_t rows;
  uint32_t columns;
  uint32_t k; /* At most `columns`, and at most 256. */
  kiln_type x_type;
  bool has_values;
} kiln_top_k_desc;

/* Does not run in place. */
typedef struct kiln_top_k_views {
  kiln_view x;
  kiln_view indices; /* rows x k int32 */
  kiln_view values;  /* rows x k f32 */
  kiln_view scratch;
} kiln_top_k_views;

KILN_API kiln_status kiln_top_k_plan(kiln_context* context, const kiln_top_k_desc* desc,
                                     const kiln_plan_options* options, kiln_plan** plan);
KILN_API kiln_status kiln_top_k_record(kiln_program* program, const kiln_plan* plan,
                                       const kiln_top_k_views* views);

#endif
