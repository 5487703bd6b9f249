#version 460
// Joins the splits of each row's keys. SPLIT_LANES neighbouring invocations share one quad of value columns.
#include "interface.h"

#include "common/grid.h"
#include "common/reduce.h"
#include "common/tensor.h"
#include "result.h"
#include "splits.h"

void main() {
  uint lane = invocation_id() % SPLIT_LANES;
  uint index = item_of(SPLIT_LANES) / VALUE_QUADS, quad = item_of(SPLIT_LANES) % VALUE_QUADS;
  uvec2 row = uvec2(index / p.heads, index % p.heads);

  Joined joined = join_splits(row, quad, lane, SPLIT_LANES, index < p.rows ? p.splits : 0);
  FOR_EACH_DISTANCE(1, SPLIT_LANES, joined = join(joined, Joined(exchange(joined.state.xyxy, distance).xy,
                                                                  exchange(joined.values, distance)));)
  if (lane == 0 && index < p.rows) store_joined(row, quad, joined);
}
