// What `kiln llm` runs and times on a decoder.
#pragma once

#include <optional>

#include "bench/llm/prompt.h"
#include "bench/peers/peer.h"

namespace kiln::bench {

struct Workloads {
  Tokens prompt = {};
  uint32_t generated = 0;              // Greedy tokens after the prompt.
  uint32_t logit_step = 0;             // The longest step for the prompt's logits; 0 if they are not wanted.
  std::vector<uint32_t> prefill = {};  // Lengths of random prompts.
  std::vector<uint32_t> decode = {};   // Lengths at which a run of decoding ends.
  std::vector<uint32_t> steps = {};    // Tokens of bare steps,
  uint32_t keys = 0;                   // and the length after each.

  uint32_t longest_sequence() const;
  std::set<StepShape> step_shapes() const;
};

struct Rate {
  uint32_t length = 0;
  double tokens_per_second = 0;
};

// What decoding cost the context after its first token.
struct SteadyState {
  uint64_t tokens = 0;
  uint64_t allocations = 0;
  uint64_t pipelines = 0;
  uint64_t recordings = 0;
  uint64_t submissions = 0;
};

struct Generation {
  Tokens tokens;
  Rate prefill;
  std::optional<Rate> decode;
};

struct StepTiming {
  // A peer may sum in f16 and round activations to int8, in every layer. Unrelated logits differ by 1.4.
  static constexpr double kMostError = 0.1;

  uint32_t tokens = 0;
  size_t dispatches = 0;
  double seconds = 0;
  // Relative L2 errors of the timed run's logits: against those of the whole prompt, and the peer's.
  double prompt_error = 0;
  double peer_error = 0;
  std::optional<double> peer_seconds;

  bool passed() const { return prompt_error <= kMostError && peer_error <= kMostError; }
};

// Throws Error if any run leaves logits that are not finite.
class WorkloadRunner {
 public:
  // With a `trace`, each workload runs again after it has been timed, in a section that starts with `label`.
  WorkloadRunner(Decoder& decoder, bool on_software, uint64_t seed, Trace* trace, std::string label);

  Generation generate(const Tokens& prompt, uint32_t count);
  Rate time_prefill(uint32_t length);
  Rate time_decode(uint32_t length);
  // Each step takes the last rows of one sequence of `keys`, so all must give the same logits. `peer` may be
  // null.
  std::vector<StepTiming> time_steps(const std::vector<uint32_t>& steps, uint32_t keys, PeerDecoder* peer);

  const SteadyState& steady_state() const { return steady_state_; }

 private:
  Tokens random_tokens(uint32_t count) const;
  // Feeds the decoder its own tokens, from `length` until `end`, and adds them to `tokens`.
  void decode(uint32_t length, uint32_t end, Tokens& tokens);
  double median_seconds(const std::string& name, const Chain& chain);
  StepTiming time_step(const Tensor& rows, uint32_t keys, const Tensor& expected, const PeerRun* rival);
  void add_to_trace(const std::string& name, const std::function<void()>& run);

  Decoder& decoder_;
  bool on_software_;
  uint64_t seed_;
  Trace* trace_;
  std::string label_;
  bool is_tracing_ = false;
  SteadyState steady_state_;
};

}  // namespace kiln::bench
