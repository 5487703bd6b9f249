/* Packing a conv1x1 weight matrix. It needs no device, and every device and path reads the result.
 *
 * These calls keep no pointer and share no state, so threads may make them at once. They fail with
 * KILN_INVALID for sizes or values that break a rule, and with KILN_OUT_OF_MEMORY. */
#ifndef KILN_WEIGHTS_H
#define KILN_WEIGHTS_H

#include "kiln/types.h"

/* Host memory. Sizes must be exact; no alignment is needed. */
typedef struct kiln_array {
  const void* data;
  size_t size;    /* Bytes. */
  kiln_type type; /* KILN_TYPE_NONE for raw bytes. */
} kiln_array;

/* N is `outputs`, K is `inputs` and G is ceil(K / group). */
typedef KILN_ENUM(kiln_weight_encoding) {
  /* `values`: N x K floats. */
  KILN_WEIGHTS_DENSE = 0,
  /* `values`: N x K codes, one a byte. `scales` and the optional `offsets`: N x G floats.
   * weight = scale * (code - 2^(bits - 1)) + offset. */
  KILN_WEIGHTS_CODES = 1,
  /* `values`: a GGUF tensor's blocks. K is a multiple of 32; `bits` and `group` stay 0. */
  KILN_WEIGHTS_GGUF_Q4_0 = 2,
  KILN_WEIGHTS_GGUF_Q4_1 = 3,
  KILN_WEIGHTS_GGUF_Q8_0 = 4,
  /* The inputs of ONNX Runtime's MatMulNBits, with 2, 4 or 8 bits and `group` as its block_size.
   * `values`: B. `scales`: N x G floats. `offsets`: the optional zero_points, either packed bytes or
   * N x G floats. */
  KILN_WEIGHTS_MATMUL_NBITS = 5,
  /* As the GGUF encodings above. For the last three, K is a multiple of 256. */
  KILN_WEIGHTS_GGUF_Q5_0 = 6,
  KILN_WEIGHTS_GGUF_Q5_1 = 7,
  KILN_WEIGHTS_GGUF_Q4_K = 8,
  KILN_WEIGHTS_GGUF_Q5_K = 9,
  KILN_WEIGHTS_GGUF_Q6_K = 10
} kiln_weight_encoding;

typedef struct kiln_weight_source {
  kiln_weight_encoding encoding;
  uint32_t outputs;
  uint32_t inputs;
  uint32_t bits; /* 2 to 6, or 8, for codes; 0 for dense weights. */
  /* Inputs that share a scale: a multiple of 16, or 0 (or K and above) for one scale an output. */
  uint32_t group;
  kiln_array values;
  kiln_array scales;
  kiln_array offsets;
} kiln_weight_source;

/* How a code becomes a weight. Each importer has an exact form, so nothing is requantised. */
typedef KILN_ENUM(kiln_code_mapping) {
  KILN_CODES_SYMMETRIC = 0, /* scale * (code - 2^(bits - 1)) */
  KILN_CODES_OFFSET = 1,    /* scale * (code - 2^(bits - 1)) + offset */
  KILN_CODES_MINIMUM = 2,   /* scale * code + minimum */
  KILN_CODES_ZERO_POINT = 3 /* scale * (code - zero point) */
} kiln_code_mapping;

/* All that a plan needs to know of packed weights. */
typedef struct kiln_weight_format {
  uint32_t outputs;
  uint32_t inputs;
  uint32_t bits;        /* 2 to 6, or 8; 16 and 32 mean dense floats, and the other fields are then 0. */
  uint32_t group;       /* A multiple of 16, or 0 for one scale an output. */
  kiln_type scale_type; /* Also the type of offsets. */
  kiln_code_mapping mapping;
  /* 0, or 256: each group's scale and minimum are then 8-bit multiples of floats that so many inputs share.
   */
  uint32_t super_group;
} kiln_weight_format;

/* Checks the sizes in `source`, and gives the format and the bytes that packing it will produce. */
KILN_API kiln_status kiln_weights_measure(const kiln_weight_source* source, kiln_weight_format* format,
                                          size_t* packed_size);

/* Fills `packed`, which holds exactly the measured size. Copy it whole into a buffer.
 * A code too large for `bits`, or a scale that is not finite, is KILN_INVALID; `packed` then holds no
 * valid header. */
KILN_API kiln_status kiln_weights_pack(const kiln_weight_source* source, void* packed, size_t packed_size);

/* The same two steps for several sources stacked as one matrix, such as Q, K and V, or a gate and an up
 * projection. Their formats may differ only in `outputs`. */
KILN_API kiln_status kiln_weights_measure_stack(const kiln_weight_source* sources, size_t count,
                                                kiln_weight_format* format, size_t* packed_size);
KILN_API kiln_status kiln_weights_pack_stack(const kiln_weight_source* sources, size_t count, void* packed,
                                             size_t packed_size);

/* Reads the format back from packed weights, after checking their header, version and size. */
KILN_API kiln_status kiln_weights_inspect(const void* packed, size_t packed_size, kiln_weight_format* format);

#endif
