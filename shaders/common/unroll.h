// Calls function(0) to function(count - 1), for a constant count of at most 16. Drivers ignore [[unroll]] past
// some size, and a register array that such a loop indexes then moves to memory, at ten times the cost.
#define CALL_FOUR(function, first, count)       \
  if (first < (count)) function(first);         \
  if (first + 1 < (count)) function(first + 1); \
  if (first + 2 < (count)) function(first + 2); \
  if (first + 3 < (count)) function(first + 3);
#define CALL_UNROLLED(function, count)                               \
  {                                                                  \
    CALL_FOUR(function, 0u, count) CALL_FOUR(function, 4u, count)    \
    CALL_FOUR(function, 8u, count) CALL_FOUR(function, 12u, count)   \
  }
