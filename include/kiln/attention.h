/* Fused attention for prefill, decode and everything between.
 *
 * A score is q.k * scale, then softcap * tanh(score / softcap), then plus the mask. Query i of a sequence
 * sits at key position q_offset + i. A row with no visible key gives zeros. */
#ifndef KILN_ATTENTION_H
#define KILN_ATTENTION_H

#include "kiln/kv_cache.h"
#include "kiln/plan.h"
#include "kiln/program.h"
#include "kiln/rope.h"

typedef struct kiln_attention_desc {
  uint32_t batch;
  uint32_t queries;
  uint32_t keys; /* The capacity of k and v; with kv_len, one plan serves every length up to it. */
  uint32_t heads;
  uint32_t kv_heads;   /* A divisor of `heads`: head h reads KV head h / (heads / kv_heads). */
  uint32_t head_size;  /* 1 to 512. */
  uint32_t value_size; /* 1 to 512; 0 takes head_size. */
  kiln_type q_type;
  kiln_type k_type; /* These two may also be KILN_TYPE_Q8 or KILN_TYPE_Q4. */
  kiln_type v_type;
  kiln_type y_type;       /* KILN_TYPE_NONE takes q_type. */
  kiln_type mask_type;    /* Optional. */
  kiln_type sinks_type;   /* Optional. */
  bool mask_per_sequence; /* Otherwise the batch shares one mask. */
  bool mask_per_head;     /* Otherwise the heads share one mask. */
  bool has_kv_len;
  bool has_q_offset;
  bool causal;        /* Hides keys after the query's position. */
  uint32_t window;    /* Hides keys this many positions back, or more; 0 hides none. */
  float scale;        /* 0 takes 1 / sqrt(head_size). */
  float softcap;      /* 0 leaves scores uncapped. */
  kiln_paging paging; /* k and v share one block table. */

  /* Each row of q is a token's queries, keys and values, as one conv1x1 writes them from stacked weights.
   * The keys and values are first added to the caches, as by kiln_kv_append. Both sizes must be multiples of
   * 8, and there is no q_offset. */
  bool appends;
  /* Optional with `appends`: each new query and key head goes through RMSNorm, */
  kiln_type qk_gamma_type;
  float qk_eps;
  /* and is then rotated to its position. With no pairs it is not. */
  kiln_rotation rotation;
} kiln_attention_desc;

/* Does not run in place. A row of q, k, v or y is a token's heads; the mask, the block table, cos and sin
 * have rows too. */
typedef struct kiln_attention_views {
  /* batch x queries x heads x head_size. With `appends`, each query's heads are followed by
   * kv_heads x head_size keys and kv_heads x value_size values. */
  kiln_view q;
  kiln_view k;    /* A cache with rows of head_size. */
  kiln_view v;    /* A cache with rows of value_size. */
  kiln_view mask; /* (batch or 1) x (heads or 1) x queries x keys; -infinity hides a key. */
  /* int32 a sequence, clamped to 0..keys. Cells past it may hold anything. Default: keys. */
  kiln_view kv_len;
  kiln_view q_offset; /* int32 a sequence; may be negative. Default: kv_len - queries. */
  kiln_view sinks;    /* One more score a head, which has no value. */
  kiln_view block_table;
  kiln_view q_gamma; /* head_size each. */
  kiln_view k_gamma;
  kiln_view cos;
  kiln_view sin;
  kiln_view y; /* batch x queries x heads x value_size */
  kiln_view scratch;
} kiln_attention_views;

KILN_API kiln_status kiln_attention_plan(kiln_context* context, const kiln_attention_desc* desc,
                                         const kiln_plan_options* options, kiln_plan** plan);
KILN_API kiln_status kiln_attention_record(kiln_program* program, const kiln_plan* plan,
                                           const kiln_attention_views* views);

#endif
