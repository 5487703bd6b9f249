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
  uint row = item_of(SPLIT_LANES) / VALUE_QUADS, quad = item_of(SPLIT_LANES) % VALUE_QUADS;

  Joined joined = join_splits(row, quad, lane, SPLIT_LANES, row < p.rows ? p.splits : 0);
  FOR_EACH_DISTANCE(1, SPLIT_LANES, joined = join(joined, Joined(exchange(joined.state.xyxy, distance).xy,
                                                                  exchange(joined.values, distance)));)
  if (lane == 0 && row < p.rows) store_joined(row, quad, joined);
}
