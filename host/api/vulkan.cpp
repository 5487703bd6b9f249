// kiln/vulkan.h.
#include "host/api/handles.h"
#include "host/api/status.h"
#include "host/vulkan/borrowing.h"

using kiln::given;
using kiln::guard;

namespace {

struct Needs : kiln_vulkan_needs {
  explicit Needs(const kiln::vulkan::PhysicalDevice& physical)
      : kiln_vulkan_needs{.queue_family = physical.queue_family},
        request(physical.features, physical.api_version) {
    extensions = request.extensions().data();
    extension_count = static_cast<uint32_t>(request.extensions().size());
    features = request.names().data();
    feature_count = static_cast<uint32_t>(request.names().size());
  }

  kiln::vulkan::FeatureRequest request;
};

kiln_context_options vulkan_options(const kiln_context_options* options) {
  const kiln_context_options chosen = kiln::given_or_default(options);
  kiln::require(chosen.backend <= KILN_BACKEND_VULKAN, "backend {} is not Vulkan", uint32_t{chosen.backend});
  return chosen;
}

}  // namespace

kiln_status kiln_vulkan_query(const kiln_vulkan_gpu* gpu, kiln_vulkan_needs** needs) {
  return guard([&] {
    kiln_vulkan_needs*& created = given(needs, "needs");
    created = new Needs(kiln::vulkan::describe_gpu(given(gpu, "gpu")));
  });
}

kiln_status kiln_vulkan_enable(kiln_vulkan_needs* needs, VkDeviceCreateInfo* info) {
  return guard([&] { static_cast<Needs&>(given(needs, "needs")).request.add_to(given(info, "info")); });
}

void kiln_vulkan_needs_destroy(kiln_vulkan_needs* needs) { delete static_cast<Needs*>(needs); }

kiln_status kiln_vulkan_borrow(const kiln_vulkan_device* device, const kiln_context_options* options,
                               kiln_context** context) {
  return guard([&] {
    kiln_context*& created = given(context, "context");
    created = new kiln_context(kiln::vulkan::borrow(given(device, "device"), vulkan_options(options)));
  });
}

kiln_status kiln_vulkan_open(PFN_vkGetInstanceProcAddr get_instance_proc_addr,
                             const kiln_context_options* options, kiln_context** context) {
  return guard([&] {
    kiln_context*& created = given(context, "context");
    kiln::require(get_instance_proc_addr != nullptr, "get_instance_proc_addr is NULL");
    const kiln_context_options chosen = vulkan_options(options);
    created = new kiln_context(
        kiln::Context::create(chosen, *kiln::vulkan::open_platform(get_instance_proc_addr, chosen.validate)));
  });
}

kiln_status kiln_vulkan_wrap(kiln_context* context, VkBuffer buffer, uint64_t size, kiln_buffer** wrapped) {
  return guard([&] {
    kiln_buffer*& created = given(wrapped, "wrapped");
    created = new kiln_buffer{kiln::vulkan::wrap(given(context, "context").context, buffer, size)};
  });
}

kiln_status kiln_vulkan_record(kiln_program* program, VkCommandBuffer commands, kiln_vulkan_cursor* cursor) {
  return guard([&] {
    kiln_vulkan_cursor& at = given(cursor, "cursor");
    kiln::require(commands != VK_NULL_HANDLE, "commands is NULL");
    kiln::Program& source = given(program, "program").program;
    const kiln::Progress reached = source.encode(commands, {at.next, at.spent}, at.budget);
    at = {reached.next, at.budget, reached.spent, source.dispatch_count() - reached.next};
  });
}
