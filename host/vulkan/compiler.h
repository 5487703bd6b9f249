#pragma once

#include "host/compiler.h"
#include "host/vulkan/driver_caches.h"

namespace kiln::vulkan {

class PipelineCompiler final : public Compiler {
 public:
  explicit PipelineCompiler(const Device& device) : device_(device), caches_(device) {}

  pipeline_cache::Key cache_key() const override;
  uint32_t settings() const override;
  std::unique_ptr<Kernel> load(const pack::Reader& pack, const pack::KernelCall& call) override;

  void import_data(std::string_view data) override { caches_.import_data(data); }
  std::string export_data() override { return caches_.export_data(); }

 private:
  const Device& device_;
  DriverCaches caches_;
};

}  // namespace kiln::vulkan
