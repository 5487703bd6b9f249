#ifndef KILN_TESTS_C_CALLER_H
#define KILN_TESTS_C_CALLER_H

#include "kiln/kiln.h"

/* y = weights * x for 2 x 3 weights, through the whole API, in C. */
KILN_API kiln_status multiply_in_c(kiln_context* context, const float weights[6], const float x[3],
                                   float y[2]);

#endif
