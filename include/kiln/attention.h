/* Fused attention for prefill, decode and everything between.
 *
 * A score is q.k * scale, then softcap * tanh(score / softcap), then plus the mask. Query i of a sequence
 * sits at key position q_offset + i. A row with no visible key gives zeros. */
#ifndef KILN_ATTENTION_H
#define KILN_ATTENTION_H

#include "kiln/plan.h"
#include "kiln/program.h"

typedef struct kiln_attention_desc {
  uint32_t batch;
  uint32_t queries;
  uint32_t keys; /* The capacity of k and v; with kv_len, one plan serves every length up to it. */
  uint32_t heads;
  uint32_t kv_heads;   /* A divisor of `heads`: head h reads KV head h / (heads / kv_heads). */
  uint32_t head_size;  /* 1 to 512. */
  uint32_t value_size; /* 1 to 512; 0 takes head_size. */
  kiln_type q_type;
  kiln_type k_type;
  kiln_type v_type;
  kiln_type y_type;       /* KILN_TYPE_NONE takes q_type. */
  kiln_type mask_type;    /* Optional. */
  kiln_type sinks_type;   /* Optional. */
  bool mask_per_sequence; /* Otherwise the batch shares one mask. */
  bool mask_per_head;     /* Otherwise the heads share one mask. */
  bool has_kv_len;
  bool has_q_offset;
  bool causal;     /* Hides keys after the query's position. */
  uint32_t window; /* Hides keys this many positions back, or more; 0 hides none. */
  float scale;     /* 0 takes 1 / sqrt(head_size). */
  float softcap;   /* 0 leaves scores uncapped. */
} kiln_attention_desc;

/* y and scratch may overlap nothing else. */
typedef struct kiln_attention_views {
  kiln_view q;    /* batch x queries x heads x head_size */
  kiln_view k;    /* batch x keys x kv_heads x head_size */
  kiln_view v;    /* batch x keys x kv_heads x value_size */
  kiln_view mask; /* (batch or 1) x (heads or 1) x queries x keys; -infinity hides a key. */
  /* int32 a sequence, clamped to 0..keys. Cells past it may hold anything. Default: keys. */
  kiln_view kv_len;
  kiln_view q_offset; /* int32 a sequence; may be negative. Default: kv_len - queries. */
  kiln_view sinks;    /* One more score a head, which has no value. */
  kiln_view y;        /* batch x queries x heads x value_size */
  kiln_view scratch;
} kiln_attention_views;

/* Chooses and compiles the kernels. `options` may be NULL. */
KILN_API kiln_status kiln_attention_plan(kiln_context* context, const kiln_attention_desc* desc,
                                         const kiln_plan_options* options, kiln_plan** plan);

/* Appends one call to `program`. Compiles nothing. */
KILN_API kiln_status kiln_attention_record(kiln_program* program, const kiln_plan* plan,
                                           const kiln_attention_views* views);

#endif
