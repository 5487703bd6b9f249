// RoPE's tables, as the rope and attention cases both hold them.
#pragma once

#include "bench/ops/fields.h"
#include "bench/ops/tensor_rules.h"
#include "kiln/rope.h"

namespace kiln::bench {

Fields rotation_fields(kiln_rotation& rotation);

// Refuses a rotation that does not fit the head. One with no pairs always fits.
void validate_rotation(const kiln_rotation& rotation, uint32_t head_size);

// Learns all but `interleaved` from the tensors `cos` and `sin`.
void read_rotation(TensorRules& rules, kiln_rotation& rotation);

// `cos` and `sin` for the usual frequencies, with a base of 10000.
Tensors generate_tables(const kiln_rotation& rotation);

}  // namespace kiln::bench
