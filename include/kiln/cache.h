/* What a context has learned of its device, kept for the next run: the driver's compiled pipelines and the
 * probe's results. A context starts from kiln_context_options.cache_data or .cache_file. If that is a folder
 * or ends in a slash, each device and driver has a file of its own there.
 *
 * A cache that is missing, damaged, over 64 MiB, or from another device, driver or pack is a miss and never
 * an error. No byte of it reaches the driver before it is checked. Threads may make these calls at once. */
#ifndef KILN_CACHE_H
#define KILN_CACHE_H

#include "kiln/context.h"

/* NULL if the context started from a cache, else why it did not. Lives as long as the context. */
KILN_API const char* kiln_cache_miss(const kiln_context* context);

/* Replaces the context's cache_file in one step, making its folder if need be, unless it has nothing new to
 * store. Other processes may read or save that file meanwhile. kiln_context_destroy does this too, and
 * ignores a failure. KILN_INVALID without a cache_file, or if it cannot be written; the old file then stays.
 */
KILN_API kiln_status kiln_cache_save(kiln_context* context);

/* Gives the cache as bytes, which the caller releases with kiln_cache_free. Fails with KILN_OUT_OF_MEMORY or
 * KILN_DEVICE_FAILURE. */
KILN_API kiln_status kiln_cache_export(kiln_context* context, void** data, size_t* size);
KILN_API void kiln_cache_free(void* data);

#endif
