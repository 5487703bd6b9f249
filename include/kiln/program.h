/* Recorded sequences of calls. */
#ifndef KILN_PROGRAM_H
#define KILN_PROGRAM_H

#include "kiln/context.h"

/* Calls run as if in the order recorded: each sees what the earlier ones wrote, and those that share no
 * written bytes may overlap. A program keeps its plans and buffers alive. One thread at a time may use it.
 *
 * Its first submission fixes a program: further calls, downloads and timing are then KILN_INVALID. Later
 * submissions allocate, compile and record nothing, and run on whatever the buffers then hold.
 *
 * On a borrowed context, the calls that submit, download or time are KILN_UNSUPPORTED: see kiln/vulkan.h. */
typedef struct kiln_program kiln_program;

KILN_API kiln_status kiln_program_create(kiln_context* context, kiln_program** program);
/* Waits for a run in flight, and drops its downloads. */
KILN_API void kiln_program_destroy(kiln_program* program);

/* Waits for a run in flight, then empties the program and opens it again. It keeps its host memory, so that
 * recording as many calls again allocates none. */
KILN_API kiln_status kiln_program_reset(kiln_program* program);

/* Has every run fetch `size` bytes of `source`, as they are after the program's last call, with no
 * submission of their own. The wait for that run copies them to `destination`, which stays the caller's and
 * must be valid then. The source needs no alignment. KILN_INVALID for bytes outside the buffer, or for
 * another context's buffer. */
KILN_API kiln_status kiln_program_download(kiln_program* program, kiln_view source, void* destination,
                                           size_t size);

/* Queues a run behind all of the context's earlier runs and writes, and returns. A program has one run in
 * flight at most, so this first does a kiln_program_wait. */
KILN_API kiln_status kiln_program_submit(kiln_program* program);
/* Waits for this program's run, if one is in flight, and for nothing submitted after it. A run that failed
 * is KILN_DEVICE_FAILURE. */
KILN_API kiln_status kiln_program_wait(kiln_program* program);
/* Submits and waits. */
KILN_API kiln_status kiln_program_run(kiln_program* program);

/* Has the device time each dispatch, which slows a run a little. KILN_UNSUPPORTED if it has no clock. */
KILN_API kiln_status kiln_program_enable_timing(kiln_program* program);

typedef struct kiln_program_dispatch {
  const char* op;
  const char* variant;
  uint32_t call;    /* Counts the program's calls from 0. */
  bool has_barrier; /* It waits for all earlier dispatches. */
  /* An estimate of its work: arithmetic operations, or 16 for each byte that it moves, whichever is more. A
   * dispatch is cut into parts until each is within the context's work_budget or is one workgroup. */
  uint64_t cost;
  /* The device's seconds into the latest run that was waited for; 0 without timing. A dispatch starts when
   * the one before it ends, so its time includes its barrier. */
  double start;
  double end;
} kiln_program_dispatch;

typedef struct kiln_program_info {
  size_t call_count;
  size_t barrier_count;
  /* Each part of a grid that is too large for the device or the budget is a dispatch. */
  const kiln_program_dispatch* dispatches;
  size_t dispatch_count;
} kiln_program_info;

/* `info->dispatches` is the program's, and is valid until the program takes another call, is reset or is
 * destroyed. */
KILN_API kiln_status kiln_program_describe(const kiln_program* program, kiln_program_info* info);

#endif
