#include "bench/ops/simple/inputs.h"

#include <algorithm>
#include <array>
#include <cmath>

#include "bench/data/random_tensor.h"

namespace kiln::bench {
namespace {

const char* name_of(RowValues values) {
  constexpr const char* kNames[] = {"random", "large",  "tiny", "large_mean", "mixed_rows",
                                    "rising", "masked", "ties", "special"};
  return kNames[static_cast<size_t>(values)];
}

// `along` is the element's place in its row, above 0 and up to 1.
double draw(RowValues values, kiln_type type, size_t row, double along, Random& random) {
  const double unit = random.uniform(-1, 1);
  const double plain = kUnitVariance * unit;
  const double large = unit * (type == KILN_TYPE_F16 ? 6e4 : 1e38);
  const double tiny = unit * (type == KILN_TYPE_F16 ? 1e-4 : 1e-30);
  switch (values) {
    case RowValues::kLarge:
      return large;
    case RowValues::kTiny:
      return tiny;
    case RowValues::kLargeMean:
      return 1e3 + plain;
    case RowValues::kMixedRows:
      return std::array{large, tiny, 0.0, plain}[row % 4];
    case RowValues::kRising:
      return 40 * along - 20;
    case RowValues::kMasked:
      return std::array{random.one_in(4), true, along < 0.99}[row % 3] ? -HUGE_VAL : plain;
    case RowValues::kTies:
      return std::round(2.4 * unit);
    case RowValues::kSpecial:
      return random.one_in(size_t{1} << row % 8 * 2) ? random.pick({-HUGE_VAL, -0.0, 0.0, -1.0, std::nan("")})
                                                     : std::nan("");
    case RowValues::kRandom:
      break;
  }
  return plain;
}

}  // namespace

Field values_field(RowValues& value, const std::vector<RowValues>& allowed) {
  std::vector<std::string> words;
  words.reserve(allowed.size());
  for (const RowValues each : allowed) words.emplace_back(name_of(each));
  return {"values",
          [=, &value](const std::string& text) { value = allowed[parse_word("values", words, text)]; },
          [&value] { return name_of(value); }};
}

void add_rows(Case& made, const std::string& name, kiln_type type, const Shape& shape, Random random,
              RowValues values) {
  if (type == KILN_TYPE_NONE) return;
  Tensor& rows = made.tensors[name] = Tensor(element_type(type), shape);
  random = random.fork(name);
  const size_t width = shape.back();
  for (size_t i = 0, count = rows.size(); i < count; ++i) {
    const double along = static_cast<double>(i % width + 1) / static_cast<double>(width);
    rows.set(i, draw(values, type, i / width, along, random));
  }
  if (values != RowValues::kRandom) made.checks_l2 = false;
}

Tensor generate_indices(const Shape& shape, uint32_t limit, Random random) {
  const double last = std::min<double>(limit - 1, INT32_MAX - 1);
  const double outside[] = {-1, last + 1, INT32_MAX, INT32_MIN};
  Tensor indices(ElementType::kI32, shape);
  indices.set(0, last);
  for (size_t i = 1; i < indices.size(); ++i) {
    indices.set(i, i % 3 == 2 ? outside[i / 3 % 4] : random.uniform(0, last + 1));
  }
  return indices;
}

}  // namespace kiln::bench
