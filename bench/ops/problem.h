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

// `written` holds the call's outputs as a case file would, or nothing if it has not run.
using Golden = std::function<ExpectedElements(const Sampling& sampling, const Tensors& written)>;

// A tensor that the call writes. It starts as the operand of the same name, or else as NaNs.
struct Output {
  std::string name;
  ElementType type;  // These two are as the device holds it.
  Shape shape;
  Golden golden;
  Tolerance tolerance = Tolerance::kRounding;
  // Turns what the device holds into what the golden describes. Throws if anything that it drops is wrong.
  std::function<Tensor(const Tensor&)> decode = {};
  bool golden_reads_outputs = false;

  size_t stored_size() const { return element_count(shape) * type_size(type); }
  Tensor logical(const Tensor& stored) const { return decode ? decode(stored) : stored; }
};

inline constexpr const char* kOutput = "y";
inline constexpr const char* kScratch = "scratch";

// By the name of an operand or an output, with kScratch.
using Views = std::map<std::string, kiln_view>;

inline kiln_view view_of(const Views& views, const std::string& name) {
  const auto found = views.find(name);
  return found == views.end() ? kiln_view{} : found->second;
}

inline size_t float_size(kiln_type type) { return type_size(element_type(type)); }

// Every tensor of `data` but the expected ones, as it is.
std::vector<Operand> plain_operands(const Case& data);

// Widens the named operands to `type`, where the device takes one type for several tensors.
void convert_operands(std::vector<Operand>& operands, std::initializer_list<const char*> names,
                      kiln_type type);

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
  // The functions in these two may refer to the problem. The first output is the main one.
  virtual std::vector<Operand> operands() const = 0;
  virtual std::vector<Output> outputs() const = 0;
  virtual Work work() const = 0;

 private:
  Case data_;
};

}  // namespace kiln::bench
