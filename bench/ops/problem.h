// A valid case, as the runner and the timer see it. Each op implements this once.
#pragma once

#include <functional>
#include <map>
#include <string>
#include <vector>

#include "bench/check/reference.h"
#include "bench/data/case.h"
#include "kiln/kiln.h"

namespace kiln::bench {

// An input as the device holds it.
struct Operand {
  std::string name;
  // The tensor that it is made from. Cases that share one can share an upload.
  Tensor source;
  // Weights and KV caches: a model reads them from memory on each use, so timing keeps them out of caches.
  bool is_streamed = false;
  // Packs or re-lays `source`. Without it, the device takes `source` as it is.
  std::function<Tensor()> encode = {};

  Tensor stored() const { return encode ? encode() : source; }
};

inline constexpr const char* kOutput = "y";
inline constexpr const char* kScratch = "scratch";

// By operand name, with kOutput and kScratch. An operand named kOutput is what the output holds at first.
using Views = std::map<std::string, kiln_view>;

inline kiln_view view_of(const Views& views, const std::string& name) {
  const auto found = views.find(name);
  return found == views.end() ? kiln_view{} : found->second;
}

// The least that any kernel must do for one call.
struct Work {
  double flops = 0;
  double bytes = 0;
};

class Problem {
 public:
  explicit Problem(Case data) : data_(std::move(data)) {}
  Problem(const Problem&) = delete;
  Problem& operator=(const Problem&) = delete;
  virtual ~Problem() = default;

  const Case& data() const { return data_; }

  virtual kiln_status plan(kiln_context* context, const kiln_plan_options* options,
                           kiln_plan** plan) const = 0;
  virtual kiln_status record(kiln_program* program, const kiln_plan* plan, const Views& views) const = 0;
  virtual std::vector<Operand> operands() const = 0;
  // A tensor with the type and shape that the device writes.
  virtual Tensor blank_output() const = 0;
  // Turns what the device wrote into the case format's `y`. Throws if its padding is wrong.
  virtual Tensor logical_output(const Tensor& stored) const { return stored; }
  virtual std::vector<ExpectedElement> golden(const Sampling& sampling) const = 0;
  virtual Work work() const = 0;

 private:
  Case data_;
};

}  // namespace kiln::bench
