/* Kiln's C API. The steps follow how often their inputs change:
 *
 *   context (a device) -> packed weights (a model) -> plan (a shape) -> program (a sequence of calls)
 *
 * Every struct may start as all zeros: zero is each optional field's default. No call aborts, throws or
 * prints.
 *
 * Ownership. What a create or plan call gives is the caller's to destroy. No call keeps a pointer that it is
 * given, unless it says so.
 *
 * Threads may share a context, its buffers and its plans. A program serves one at a time. Nothing may use a
 * handle while it is being destroyed.
 *
 * Failure. A call that fails changes none of its arguments, and kiln_last_error() names the cause. Besides
 * what its header lists, any call with a status may give KILN_INVALID for a NULL or an enum value that it
 * does not allow, and KILN_OUT_OF_MEMORY, after which it may be tried again. Any that reaches the driver may
 * give KILN_DEVICE_FAILURE. Once the device is lost, destroy its objects and create another context. */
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
