/* Statuses and element types. */
#ifndef KILN_TYPES_H
#define KILN_TYPES_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
#define KILN_API extern "C" __attribute__((visibility("default")))
/* A fixed width lets C++ see, and refuse, any number that a C caller stores in an enum. */
#define KILN_ENUM(name) enum name : uint32_t
#else
#define KILN_API __attribute__((visibility("default")))
#define KILN_ENUM(name) enum name
#endif

typedef KILN_ENUM(kiln_status){
    KILN_OK = 0, KILN_INVALID = 1, /* The arguments break a rule; no device would accept them. */
    KILN_UNSUPPORTED = 2,          /* The request is valid, but this device or build cannot serve it. */
    KILN_OUT_OF_MEMORY = 3,        /* Host or device memory ran out. */
    KILN_DEVICE_FAILURE = 4        /* The driver reported an error. */
} kiln_status;

/* Why this thread's latest failed call failed. Valid until the thread's next failure. */
KILN_API const char* kiln_last_error(void);

typedef KILN_ENUM(kiln_type){KILN_TYPE_NONE = 0, /* An optional tensor is absent. */
                             KILN_TYPE_F16 = 1, KILN_TYPE_F32 = 2} kiln_type;

#endif
