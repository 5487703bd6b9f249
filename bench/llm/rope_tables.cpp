#include "bench/llm/rope_tables.h"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "bench/support/parallel.h"

namespace kiln::bench {
namespace {

double unscaled_frequency(const DecoderConfig& config, size_t pair) {
  return std::pow(config.rope_theta, -2 * static_cast<double>(pair) / config.head_size);
}

}  // namespace

std::vector<double> rope_slowdowns(const DecoderConfig& config) {
  const auto& [factor, band] = config.rope_scaling;
  std::vector<double> slowdowns(config.head_size / 2, factor);
  if (!band) return slowdowns;
  for (size_t pair = 0; pair < slowdowns.size(); ++pair) {
    const double turns = band->original_length * unscaled_frequency(config, pair) / (2 * std::numbers::pi);
    const double kept = std::clamp((turns - band->low) / (band->high - band->low), 0.0, 1.0);
    slowdowns[pair] = 1 / std::lerp(1 / factor, 1.0, kept);
  }
  return slowdowns;
}

RopeTables make_rope_tables(const DecoderConfig& config, size_t positions) {
  const std::vector<double> slowdowns = rope_slowdowns(config);
  const size_t pairs = slowdowns.size();
  RopeTables tables = {{ElementType::kF32, {positions, pairs}}, {ElementType::kF32, {positions, pairs}}};
  parallel_for(pairs, [&](size_t pair) {
    const double frequency = unscaled_frequency(config, pair) / slowdowns[pair];
    for (size_t position = 0; position < positions; ++position) {
      const double angle = static_cast<double>(position) * frequency;
      tables.cos.set(position * pairs + pair, std::cos(angle));
      tables.sin.set(position * pairs + pair, std::sin(angle));
    }
  });
  return tables;
}

}  // namespace kiln::bench
