#include "host/vulkan/compiler.h"

#include "host/vulkan/pipeline.h"

namespace kiln::vulkan {

std::unique_ptr<Pipeline> PipelineCompiler::compile(const pack::Reader& pack, const pack::KernelCall& call) {
  return std::make_unique<ComputePipeline>(
      device_, pack.unpack(call.variant->name, call.variant->interface_hash), call);
}

}  // namespace kiln::vulkan
