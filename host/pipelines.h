// A context's pipelines. Each is compiled once, and threads may compile different ones side by side.
#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <span>
#include <string>
#include <vector>

#include "host/compiler.h"

namespace kiln {

class Pipelines {
 public:
  // Every argument outlives this. `shared_memory` is the most bytes that a workgroup may have.
  Pipelines(const pack::Reader& pack, Compiler& compiler, pipeline_cache::Store& cache,
            Statistics& statistics, uint32_t shared_memory)
      : pack_(pack),
        compiler_(compiler),
        cache_(cache),
        statistics_(statistics),
        shared_memory_(shared_memory) {}

  // A compile that failed fails again at once, unless memory had run out.
  const Pipeline& get(const pack::KernelCall& call);

  // Compiles those of the calls that are new, on up to `threads` threads; 0 takes one a core. Failures are
  // left for `get` to report.
  void compile_all(std::span<const pack::KernelCall> calls, uint32_t threads);

 private:
  struct Slot {
    std::mutex compiling;
    std::unique_ptr<Pipeline> pipeline;
    kiln_status status = KILN_OK;
    std::string failure;

    bool is_settled() const { return pipeline != nullptr || status != KILN_OK; }
  };

  struct Variant {
    std::mutex loading;
    std::unique_ptr<Kernel> kernel;
    std::map<std::vector<uint32_t>, Slot> slots;  // By constants.
  };

  Slot& slot_of(const pack::KernelCall& call);
  Kernel& kernel_of(const pack::KernelCall& call);
  std::unique_ptr<Pipeline> compile(const pack::KernelCall& call);
  std::vector<const pack::KernelCall*> unsettled(std::span<const pack::KernelCall> calls);

  const pack::Reader& pack_;
  Compiler& compiler_;
  pipeline_cache::Store& cache_;
  Statistics& statistics_;
  uint32_t shared_memory_;

  std::mutex maps_mutex_;  // Guards the shape of `variants_` and of each one's `slots`.
  std::map<const pack::VariantInfo*, Variant> variants_;
};

}  // namespace kiln
