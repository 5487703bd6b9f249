// Prompts, as runs of a decoder's steps.
#pragma once

#include "bench/llm/decoder.h"

namespace kiln::bench {

using Tokens = std::vector<int32_t>;

// A longer prompt takes several steps, which bounds the activations' memory.
inline constexpr uint32_t kLongestStep = 512;

struct Chunk {
  uint32_t first = 0;
  uint32_t tokens = 0;

  uint32_t end() const { return first + tokens; }
};
std::vector<Chunk> chunks_of(size_t length, uint32_t longest = kLongestStep);

// Starts a new sequence, and leaves the decoder with the token that follows it.
void prefill(Decoder& decoder, std::span<const int32_t> prompt);

// Starts a new sequence with kAllLogits steps, and gives F32 tokens x vocabulary.
Tensor prompt_logits(Decoder& decoder, std::span<const int32_t> prompt, uint32_t longest_step);

// Throws Error unless every one is finite.
void require_finite_logits(const Tensor& logits);

}  // namespace kiln::bench
