// Loops that no driver can decline to unroll. A register array that a rolled loop indexes moves to memory, at
// several times the cost.
#ifndef UNROLL_H
#define UNROLL_H

// Calls function(0) to function(count - 1), for a constant count of at most 16. Drivers ignore [[unroll]] past
// some size.
#define CALL_FOUR(function, first, count)       \
  if (first < (count)) function(first);         \
  if (first + 1 < (count)) function(first + 1); \
  if (first + 2 < (count)) function(first + 2); \
  if (first + 3 < (count)) function(first + 3);
#define CALL_UNROLLED(function, count)                             \
  {                                                                \
    CALL_FOUR(function, 0u, count) CALL_FOUR(function, 4u, count)  \
    CALL_FOUR(function, 8u, count) CALL_FOUR(function, 12u, count) \
  }

// Runs `body` for each power of two, `distance`, from `first` to before `end`, which is at most 1024. Drivers
// may leave a loop of shuffles rolled, and then every loop around it.
#define AT_DISTANCE(value, first, end, body)              \
  {                                                       \
    const uint distance = value;                          \
    if (distance >= (first) && distance < (end)) { body } \
  }
#define FOR_EACH_DISTANCE(first, end, body)                                                             \
  AT_DISTANCE(1, first, end, body) AT_DISTANCE(2, first, end, body) AT_DISTANCE(4, first, end, body)    \
  AT_DISTANCE(8, first, end, body) AT_DISTANCE(16, first, end, body) AT_DISTANCE(32, first, end, body)  \
  AT_DISTANCE(64, first, end, body) AT_DISTANCE(128, first, end, body) AT_DISTANCE(256, first, end, body) \
  AT_DISTANCE(512, first, end, body)

#endif
