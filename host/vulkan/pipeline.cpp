#include "host/vulkan/pipeline.h"

#include "dispatchers/error.h"

namespace kiln::vulkan {

ComputePipeline::ComputePipeline(const Device& device, const PipelineSource& source, VkPipelineCache cache)
    : layout_(source.layout) {
  const DeviceFunctions& vk = device.vk();
  const std::string action = fmt::format("compile {}", source.variant.name);

  std::vector<VkSpecializationMapEntry> entries(source.constants.size());
  for (uint32_t id = 0; id < entries.size(); ++id) entries[id] = {id, id * 4, 4};
  const VkSpecializationInfo constants{.mapEntryCount = static_cast<uint32_t>(entries.size()),
                                       .pMapEntries = entries.data(),
                                       .dataSize = source.constants.size_bytes(),
                                       .pData = source.constants.data()};
  VkComputePipelineCreateInfo info{.sType = VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO,
                                   .stage = {.sType = VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO,
                                             .stage = VK_SHADER_STAGE_COMPUTE_BIT,
                                             .module = source.module,
                                             .pName = "main",
                                             .pSpecializationInfo = &constants},
                                   .layout = layout_.handle()};

  // Kernels keep within their bindings themselves. NVIDIA's driver checks every access unless told not to.
  const PhysicalDevice& physical = device.physical();
  const VkPipelineRobustnessCreateInfoEXT unchecked{
      .sType = VK_STRUCTURE_TYPE_PIPELINE_ROBUSTNESS_CREATE_INFO_EXT,
      .storageBuffers = VK_PIPELINE_ROBUSTNESS_BUFFER_BEHAVIOR_DISABLED_EXT,
      .uniformBuffers = VK_PIPELINE_ROBUSTNESS_BUFFER_BEHAVIOR_DISABLED_EXT};
  if (physical.has_pipeline_robustness()) info.pNext = &unchecked;

  // Matrix kernels need full subgroups of the size that was probed.
  const VkPipelineShaderStageRequiredSubgroupSizeCreateInfo subgroup{
      .sType = VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_REQUIRED_SUBGROUP_SIZE_CREATE_INFO,
      .requiredSubgroupSize = physical.description.facts.subgroup_size};
  if ((source.variant.features & pack::kCooperativeMatrix) != 0) {
    info.stage.flags = VK_PIPELINE_SHADER_STAGE_CREATE_REQUIRE_FULL_SUBGROUPS_BIT;
    if (physical.can_fix_subgroup_size) {
      require_support(source.constants[0] / subgroup.requiredSubgroupSize <= physical.max_fixed_subgroups,
                      "cannot {}: the device allows {} subgroups a workgroup", action,
                      physical.max_fixed_subgroups);
      info.stage.pNext = &subgroup;
    }
  }
  device.create(pipeline_, action.c_str(), vk.vkCreateComputePipelines, vk.vkDestroyPipeline, cache, 1u,
                &info);
}

}  // namespace kiln::vulkan
