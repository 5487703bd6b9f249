/* Making many plans at once. */
#ifndef KILN_WARM_UP_H
#define KILN_WARM_UP_H

#include "kiln/plan.h"

typedef struct kiln_plan_request {
  const char* op;                   /* As in kiln_OP_plan, such as "conv1x1". */
  const void* desc;                 /* That op's kiln_OP_desc. */
  const kiln_plan_options* options; /* May be NULL. */
} kiln_plan_request;

/* Plans every request, and compiles their pipelines on up to `threads` threads; 0 takes one a core. `plans`
 * receives `count` plans, which the caller destroys. It may be NULL, since the context keeps the pipelines.
 * Fails as the first request that kiln_OP_plan would refuse, with its index in the message, and then gives
 * no plan. */
KILN_API kiln_status kiln_warm_up(kiln_context* context, const kiln_plan_request* requests, size_t count,
                                  uint32_t threads, kiln_plan** plans);

#endif
