#version 460
// Adds new tokens to the caches, and leaves their queries ready for attention in prepared_q.
#include "interface.h"

#include "common/grid.h"
#include "common/reduce.h"
#include "common/tensor.h"
#include "new_tokens.h"

DEFINE_STORES(prepared_q, Q_TYPE)

void main() {
  uint token_heads = p.heads + p.kv_heads * (VALUE_SIZE == 0 ? 1 : 2);
  uint item = min(item_of(HEAD_LANES), p.batch * p.queries * token_heads - 1);
  uint token = item / token_heads, slot = item % token_heads;
  Head head = Head(token / p.queries, token % p.queries, QUERY, slot);
  if (slot >= p.heads) {
    head.kind = slot - p.heads < p.kv_heads ? KEY : VALUE;
    head.index = slot - p.heads - (head.kind - KEY) * p.kv_heads;
  }

  Octet octet = take_octet(head);
  if (item != item_of(HEAD_LANES) || !lane_has_octet(head)) return;
  append_octet(head, octet);
  if (head.kind != QUERY) return;
  uint index = (token * p.heads + slot) * HEAD_SIZE + lane_octet() * 8;
  store_prepared_q_quad(index, 4, true, octet.low);
  store_prepared_q_quad(index + 4, 4, true, octet.high);
}
