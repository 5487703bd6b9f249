/* Kiln's C API. The steps follow how often their inputs change:
 *
 *   context (a device) -> packed weights (a model) -> plan (a shape) -> program (a sequence of calls)
 *
 * Every struct may start as all zeros: zero is each optional field's default. No call aborts, throws or
 * prints. A call that fails changes none of its arguments, and kiln_last_error() names the cause. */
#ifndef KILN_KILN_H
#define KILN_KILN_H

#include "kiln/attention.h"
#include "kiln/cache.h"
#include "kiln/context.h"
#include "kiln/conv1x1.h"
#include "kiln/convert.h"
#include "kiln/elementwise.h"
#include "kiln/embedding.h"
#include "kiln/kv_cache.h"
#include "kiln/norm.h"
#include "kiln/plan.h"
#include "kiln/program.h"
#include "kiln/rope.h"
#include "kiln/softmax.h"
#include "kiln/top_k.h"
#include "kiln/types.h"
#include "kiln/warm_up.h"
#include "kiln/weights.h"

#endif
