// Writes the weight formats that Kiln imports. Codes come in as N x K bytes.
#pragma once

#include "bench/ops/conv1x1/spec.h"

namespace kiln::bench {

// For blocks of 32. `scales` is F16, N x K/32. So is `minimums`, which only Q4_1 and Q5_1 have.
Tensor encode_gguf(Encoding encoding, const Tensor& codes, const Tensor& scales, const Tensor* minimums);

// MatMulNBits' order for both weights and zero points: low bits first, with each row of `codes` padded to
// fill a row of `shape`.
Tensor pack_low_bits_first(const Tensor& codes, uint32_t bits, const Shape& shape);

// Rounds an N x K matrix to the nearest symmetric codes, as the tensors of a case. At 16 and 32 bits it only
// converts.
Tensors quantise(const Tensor& weights, const Conv1x1Spec& spec);

}  // namespace kiln::bench
