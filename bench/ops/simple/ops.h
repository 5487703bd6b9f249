#pragma once

#include "bench/ops/op.h"

namespace kiln::bench {

Op rms_norm_op();
Op layer_norm_op();
Op rope_op();
Op kv_append_op();
Op softmax_op();
Op elementwise_op();
Op embedding_op();
Op top_k_op();
Op convert_op();

}  // namespace kiln::bench
