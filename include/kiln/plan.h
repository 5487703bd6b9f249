/* What every op has in common.
 *
 * kiln_OP_plan checks a description, then chooses and compiles the kernels. Its `options` may be NULL.
 * kiln_OP_record checks the views and appends one call to a program. It compiles nothing.
 *
 * An output or scratch may overlap no other view, unless the op says that it runs in place. Then the two
 * views start at the same byte and have the same type. */
#ifndef KILN_PLAN_H
#define KILN_PLAN_H

#include "kiln/context.h"

/* The compiled dispatches for one description. Immutable, so threads may share it. */
typedef struct kiln_plan kiln_plan;

typedef struct kiln_named_value {
  const char* name;
  uint32_t value;
} kiln_named_value;

typedef struct kiln_plan_options {
  /* Forces a path; KILN_UNSUPPORTED if the device or the description rules it out. An op that has no
   * kernel of that kind takes its next one. */
  kiln_path path;
  /* Overrides some of the planner's tile choices (kiln_plan_info.choices), for tuning and tests.
   * An unknown name or an impossible value is KILN_INVALID; one past the device's limits is
   * KILN_UNSUPPORTED. */
  const kiln_named_value* choices;
  size_t choice_count;
} kiln_plan_options;

typedef struct kiln_dispatch_info {
  const char* variant; /* The module in the pack. */
  uint32_t workgroups[3];
  const kiln_named_value* constants;
  size_t constant_count;
} kiln_dispatch_info;

/* Everything here lives as long as the plan. */
typedef struct kiln_plan_info {
  kiln_path path;
  /* Indexed by kiln_path: why that path lost. NULL for the chosen one and for KILN_PATH_AUTO. */
  const char* path_reasons[4];
  /* Bytes that the `scratch` view must hold; with 0 it may be absent. Its contents mean nothing between
   * calls, so one scratch can serve every call of a program. */
  uint64_t scratch_size;
  const kiln_named_value* choices;
  size_t choice_count;
  const kiln_dispatch_info* dispatches;
  size_t dispatch_count;
} kiln_plan_info;

KILN_API const kiln_plan_info* kiln_plan_describe(const kiln_plan* plan);
KILN_API void kiln_plan_destroy(kiln_plan* plan);

#endif
