#include "bench/ops/conv1x1/encoding.h"

#include <algorithm>

namespace kiln::bench {
namespace {

constexpr GgufFormat kGgufFormats[] = {{Encoding::kQ4_0, KILN_WEIGHTS_GGUF_Q4_0, 32, 18, 4, 32, false},
                                       {Encoding::kQ4_1, KILN_WEIGHTS_GGUF_Q4_1, 32, 20, 4, 32, true},
                                       {Encoding::kQ5_0, KILN_WEIGHTS_GGUF_Q5_0, 32, 22, 5, 32, false},
                                       {Encoding::kQ5_1, KILN_WEIGHTS_GGUF_Q5_1, 32, 24, 5, 32, true},
                                       {Encoding::kQ8_0, KILN_WEIGHTS_GGUF_Q8_0, 32, 34, 8, 32, false},
                                       {Encoding::kQ4_K, KILN_WEIGHTS_GGUF_Q4_K, 256, 144, 4, 32, true},
                                       {Encoding::kQ5_K, KILN_WEIGHTS_GGUF_Q5_K, 256, 176, 5, 32, true},
                                       {Encoding::kQ6_K, KILN_WEIGHTS_GGUF_Q6_K, 256, 210, 6, 16, false}};

}  // namespace

const GgufFormat& gguf_format(Encoding encoding) {
  return *std::ranges::find(kGgufFormats, encoding, &GgufFormat::encoding);
}

std::optional<Encoding> symmetric_gguf_encoding(uint32_t bits) {
  for (const GgufFormat& format : kGgufFormats) {
    if (format.bits == bits && format.block_inputs == 32 && !format.has_minimums) return format.encoding;
  }
  return std::nullopt;
}

}  // namespace kiln::bench
