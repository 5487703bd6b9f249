#pragma once

#include "host/compiler.h"
#include "host/vulkan/device.h"

namespace kiln::vulkan {

class PipelineCompiler final : public Compiler {
 public:
  explicit PipelineCompiler(const Device& device) : device_(device) {}

  std::unique_ptr<Pipeline> compile(const pack::Reader& pack, const pack::KernelCall& call) override;

 private:
  const Device& device_;
};

}  // namespace kiln::vulkan
