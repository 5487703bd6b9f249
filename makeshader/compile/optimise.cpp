#include "makeshader/compile/optimise.h"

#include <spirv-tools/libspirv.hpp>
#include <spirv-tools/optimizer.hpp>

#include "makeshader/input_error.h"

namespace kiln::makeshader {
namespace {

constexpr spv_target_env kTarget = SPV_ENV_VULKAN_1_1;

spvtools::MessageConsumer append_to(std::string& log) {
  return [&log](spv_message_level_t, const char*, const spv_position_t&, const char* message) {
    log += std::string("\n  ") + message;
  };
}

}  // namespace

bool is_optimiser_flag(const std::string& flag) {
  std::string unused_log;
  spvtools::Optimizer optimiser(kTarget);
  optimiser.SetMessageConsumer(append_to(unused_log));
  return optimiser.RegisterPassFromFlag(flag);
}

std::vector<uint32_t> optimise(const std::vector<uint32_t>& module, const std::vector<std::string>& passes,
                               const std::string& where) {
  std::string log;
  spvtools::SpirvTools validator(kTarget);
  validator.SetMessageConsumer(append_to(log));
  if (!validator.Validate(module))
    throw InputError(where, "the module is not valid Vulkan 1.1 SPIR-V:" + log);

  spvtools::Optimizer optimiser(kTarget);
  optimiser.SetMessageConsumer(append_to(log));
  if (!optimiser.RegisterPassesFromFlags(passes)) throw InputError(where, "unknown optimiser pass:" + log);
  optimiser.RegisterPass(spvtools::CreateStripDebugInfoPass())
      .RegisterPass(spvtools::CreateDeadBranchElimPass())
      .RegisterPass(spvtools::CreateEliminateDeadFunctionsPass())
      .RegisterPass(spvtools::CreateAggressiveDCEPass())
      .RegisterPass(spvtools::CreateDeadVariableEliminationPass())
      .RegisterPass(spvtools::CreateCompactIdsPass());

  spvtools::OptimizerOptions options;
  options.set_run_validator(false);
  options.set_preserve_spec_constants(true);
  std::vector<uint32_t> optimised;
  if (!optimiser.Run(module.data(), module.size(), &optimised, options) || !validator.Validate(optimised)) {
    throw InputError(where, "the optimiser passes broke the module:" + log);
  }
  return optimised;
}

std::string spirv_tools_version() { return spvSoftwareVersionDetailsString(); }

}  // namespace kiln::makeshader
