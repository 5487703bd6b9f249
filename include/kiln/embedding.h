/* Looks rows up in packed weights, so that one copy also serves a tied output layer. */
#ifndef KILN_EMBEDDING_H
#define KILN_EMBEDDING_H

#include "kiln/plan.h"
#include "kiln/program.h"
#include "kiln/weights.h"

typedef struct kiln_embedding_desc {
  uint32_t tokens;
  kiln_weight_format weights; /* `outputs` is the vocabulary, and `inputs` the width. */
  kiln_type y_type;
  float scale; /* Multiplies each row; 0 takes 1. */
} kiln_embedding_desc;

/* Does not run in place. */
typedef struct kiln_embedding_views {
  kiln_view ids; /* int32 a token, clamped to the vocabulary. */
  kiln_view weights;
  kiln_view y; /* tokens x inputs */
  kiln_view scratch;
} kiln_embedding_views;

KILN_API kiln_status kiln_embedding_plan(kiln_context* context, const kiln_embedding_desc* desc,
                                         const kiln_plan_options* options, kiln_plan** plan);
KILN_API kiln_status kiln_embedding_record(kiln_program* program, const kiln_plan* plan,
                                           const kiln_embedding_views* views);

#endif
