#include "bench/llm/prompt.h"

#include <algorithm>

#include "bench/support/error.h"

namespace kiln::bench {

std::vector<Chunk> chunks_of(size_t length, uint32_t longest) {
  std::vector<Chunk> chunks;
  for (uint32_t first = 0; first < length; first += longest) {
    chunks.push_back({first, std::min(longest, static_cast<uint32_t>(length) - first)});
  }
  return chunks;
}

void prefill(Decoder& decoder, std::span<const int32_t> prompt) {
  for (const Chunk chunk : chunks_of(prompt.size())) {
    decoder.run_tokens(StepKind::kGreedy, prompt.subspan(chunk.first, chunk.tokens), chunk.end());
  }
}

Tensor prompt_logits(Decoder& decoder, std::span<const int32_t> prompt, uint32_t longest_step) {
  Tensor logits(ElementType::kF32, {prompt.size(), decoder.config().vocabulary});
  auto next = logits.bytes().begin();
  for (const Chunk chunk : chunks_of(prompt.size(), longest_step)) {
    decoder.run_tokens(StepKind::kAllLogits, prompt.subspan(chunk.first, chunk.tokens), chunk.end());
    const Tensor rows = decoder.read_logits(chunk.tokens);
    next = std::ranges::copy(rows.bytes(), next).out;
  }
  return logits;
}

void require_finite_logits(const Tensor& logits) {
  if (!logits.is_finite()) throw Error(Outcome::kFailed, "the logits are not all finite");
}

}  // namespace kiln::bench
