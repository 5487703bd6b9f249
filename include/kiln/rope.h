/* Rotary position embedding, from the caller's tables. */
#ifndef KILN_ROPE_H
#define KILN_ROPE_H

#include "kiln/plan.h"
#include "kiln/program.h"

/* Pair i of a head, (a, b), becomes (a * cos - b * sin, b * cos + a * sin), with column i of each table.
 * Channels from 2 * pairs on stay as they are. */
typedef struct kiln_rotation {
  uint32_t pairs;     /* The tables' columns. */
  uint32_t positions; /* The tables' rows. A position is clamped to them. */
  kiln_type table_type;
  bool interleaved; /* Pair i is channels 2i and 2i + 1; otherwise i and i + pairs. */
} kiln_rotation;

typedef struct kiln_rope_desc {
  uint32_t tokens; /* Of the whole batch. */
  uint32_t heads;
  uint32_t head_size; /* 2 to 512. */
  kiln_rotation rotation;
  kiln_type x_type;
  kiln_type y_type; /* KILN_TYPE_NONE takes x_type. */
} kiln_rope_desc;

/* Runs in place: y may be x. */
typedef struct kiln_rope_views {
  kiln_view x; /* tokens x heads x head_size */
  kiln_view cos;
  kiln_view sin;
  kiln_view positions; /* int32 a token. */
  kiln_view y;
  kiln_view scratch;
} kiln_rope_views;

KILN_API kiln_status kiln_rope_plan(kiln_context* context, const kiln_rope_desc* desc,
                                    const kiln_plan_options* options, kiln_plan** plan);
KILN_API kiln_status kiln_rope_record(kiln_program* program, const kiln_plan* plan,
                                      const kiln_rope_views* views);

#endif
