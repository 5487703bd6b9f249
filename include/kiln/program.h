/* Recorded sequences of calls. */
#ifndef KILN_PROGRAM_H
#define KILN_PROGRAM_H

#include "kiln/context.h"

/* Calls run in the order recorded, and each sees what the earlier ones wrote. A program keeps its plans
 * and buffers alive. One thread at a time may use it. */
typedef struct kiln_program kiln_program;

KILN_API kiln_status kiln_program_create(kiln_context* context, kiln_program** program);
KILN_API void kiln_program_destroy(kiln_program* program);

/* Submits the program and waits for it. It may run again, on whatever its buffers then hold, but takes
 * no more calls after its first run. */
KILN_API kiln_status kiln_program_run(kiln_program* program);

#endif
