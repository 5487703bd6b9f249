/* RMSNorm and LayerNorm over each row. */
#ifndef KILN_NORM_H
#define KILN_NORM_H

#include "kiln/plan.h"
#include "kiln/program.h"

typedef KILN_ENUM(kiln_norm_kind) {
  KILN_NORM_NONE = 0,
  KILN_NORM_RMS = 1,  /* x / sqrt(mean(x^2) + eps) * gamma + beta */
  KILN_NORM_LAYER = 2 /* The same of x - mean(x). */
} kiln_norm_kind;

typedef struct kiln_norm {
  kiln_norm_kind kind;
  kiln_type gamma_type; /* Optional; one value a channel. */
  kiln_type beta_type;  /* Likewise. */
  float eps;            /* Not negative. With 0, a row of zeros stays zeros. */
} kiln_norm;

typedef struct kiln_norm_desc {
  uint32_t rows;
  uint32_t channels;
  kiln_norm norm;
  kiln_type x_type;
  kiln_type y_type; /* KILN_TYPE_NONE takes x_type. */
} kiln_norm_desc;

/* Runs in place: y may be x. */
typedef struct kiln_norm_views {
  kiln_view x;
  kiln_view gamma;
  kiln_view beta;
  kiln_view y;
  kiln_view scratch;
} kiln_norm_views;

KILN_API kiln_status kiln_norm_plan(kiln_context* context, const kiln_norm_desc* desc,
                                    const kiln_plan_options* options, kiln_plan** plan);
KILN_API kiln_status kiln_norm_record(kiln_program* program, const kiln_plan* plan,
                                      const kiln_norm_views* views);

#endif
