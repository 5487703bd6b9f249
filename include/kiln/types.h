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

typedef KILN_ENUM(kiln_status) {
  KILN_OK = 0,
  KILN_INVALID = 1,       /* The arguments break a rule; no device would accept them. */
  KILN_UNSUPPORTED = 2,   /* The request is valid, but this device or build cannot serve it. */
  KILN_OUT_OF_MEMORY = 3, /* Host or device memory ran out. */
  KILN_DEVICE_FAILURE = 4 /* The driver reported an error. */
} kiln_status;

/* Why this thread's latest failed call failed. Valid until the thread's next failure. */
KILN_API const char* kiln_last_error(void);

typedef KILN_ENUM(kiln_type) {
  KILN_TYPE_NONE = 0, /* An optional tensor is absent. */
  KILN_TYPE_F16 = 1,
  KILN_TYPE_F32 = 2,
  KILN_TYPE_Q8 = 3, /* These two are for KV caches only: kiln/kv_cache.h. */
  KILN_TYPE_Q4 = 4
} kiln_type;

/* How a tensor of rows x channels lies in memory. Its rows are images x pixels. */
typedef KILN_ENUM(kiln_layout) {
  /* rows x channels, which is NHWC. */
  KILN_LAYOUT_ROWS = 0,
  /* images x ceil(channels / 4) x pixels x 4. Padding channels are ignored in inputs and zero in outputs. */
  KILN_LAYOUT_NC4HW4 = 1,
  /* images x channels x pixels. Only kiln/convert.h takes it. */
  KILN_LAYOUT_NCHW = 2
} kiln_layout;

#endif
