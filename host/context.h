// An open device, its pack and the pipelines compiled so far.
#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <utility>
#include <vector>

#include "host/compiler.h"
#include "kiln/context.h"

namespace kiln {

std::unique_ptr<Platform> open_platform(kiln_backend backend, bool validate);

class Context {
 public:
  // Opens the device and probes its matrices.
  static std::shared_ptr<Context> create(const kiln_context_options& options, const Platform& platform);

  Context(const kiln_context_options& options, const Platform& platform);

  Backend& backend() const { return *backend_; }
  const DeviceDescription& device() const { return device_; }
  const DeviceFacts& facts() const { return device_.facts; }
  uint32_t device_index() const { return device_index_; }
  kiln_statistics statistics() const { return statistics_.read(); }

  // Compiles each variant and set of constants once; threads may compile different ones side by side.
  const Pipeline& pipeline(const pack::KernelCall& call);

 private:
  struct PipelineSlot {
    std::mutex compiling;
    std::unique_ptr<Pipeline> pipeline;
  };

  std::vector<std::byte> pack_file_;
  pack::Reader pack_;
  uint32_t device_index_ = 0;
  DeviceDescription device_;
  Statistics statistics_;
  std::unique_ptr<Backend> backend_;

  std::mutex slots_mutex_;
  std::map<std::pair<const pack::VariantInfo*, std::vector<uint32_t>>, PipelineSlot> slots_;
};

}  // namespace kiln
