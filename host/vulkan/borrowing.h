// Contexts and buffers from the caller's Vulkan objects. kiln/vulkan.h is the contract.
#pragma once

#include "host/buffer.h"
#include "host/vulkan/physical_device.h"
#include "kiln/vulkan.h"

namespace kiln::vulkan {

// As it would be with everything enabled.
PhysicalDevice describe_gpu(const kiln_vulkan_gpu& gpu);

std::shared_ptr<Context> borrow(const kiln_vulkan_device& device, const kiln_context_options& options);

std::shared_ptr<Buffer> wrap(const std::shared_ptr<Context>& context, VkBuffer buffer, uint64_t size);

// The devices of an instance that Kiln creates through the caller's loader.
std::unique_ptr<Platform> open_platform(PFN_vkGetInstanceProcAddr loader, bool validate);

}  // namespace kiln::vulkan
