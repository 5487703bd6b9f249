/* KV caches, which the caller owns, and the op that adds to one.
 *
 * The keys and the values are a cache each. A cache row is one head of one token. Contiguous, a cache is
 * batch x keys x kv_heads rows; paged, it is blocks x block_keys x kv_heads.
 *
 * A row of KILN_TYPE_Q8 or KILN_TYPE_Q4 has a multiple of 8 values, within f16's range. It holds their codes,
 * from each byte's lowest bits up, then an f16 scale for each 32, then padding to a multiple of 8 bytes.
 * value = scale * (code - 2^(bits - 1)). */
#ifndef KILN_KV_CACHE_H
#define KILN_KV_CACHE_H

#include "kiln/plan.h"
#include "kiln/program.h"

/* Bytes of a row of `size` values; 0 if no cache has such rows. */
KILN_API uint32_t kiln_kv_row_size(kiln_type type, uint32_t size);

/* All zeros for a contiguous cache. Otherwise a call takes a block table: batch x ceil(keys / block_keys)
 * int32, each the block that holds that stretch of a sequence. Entries are clamped to the blocks, and those
 * past a sequence's length are not read. */
typedef struct kiln_paging {
  uint32_t blocks;
  uint32_t block_keys;
} kiln_paging;

typedef struct kiln_kv_append_desc {
  uint32_t batch;
  uint32_t tokens; /* New ones a sequence. */
  uint32_t keys;   /* The capacity of a sequence. */
  uint32_t kv_heads;
  uint32_t head_size; /* A multiple of 8, to 512. */
  kiln_type x_type;
  kiln_type cache_type;
  kiln_paging paging;
} kiln_kv_append_desc;

/* Does not run in place. The rest of the cache stays as it was. A row of x or the cache is a token's heads;
 * the block table has rows too. */
typedef struct kiln_kv_append_views {
  kiln_view x; /* batch x tokens x kv_heads x head_size */
  /* int32 a sequence: its length with the new tokens, as attention takes it. Token i goes to position
   * kv_len - tokens + i, unless that is negative. Clamped to 0..keys. */
  kiln_view kv_len;
  kiln_view block_table;
  kiln_view cache;
  kiln_view scratch;
} kiln_kv_append_views;

KILN_API kiln_status kiln_kv_append_plan(kiln_context* context, const kiln_kv_append_desc* desc,
                                         const kiln_plan_options* options, kiln_plan** plan);
KILN_API kiln_status kiln_kv_append_record(kiln_program* program, const kiln_plan* plan,
                                           const kiln_kv_append_views* views);

#endif
