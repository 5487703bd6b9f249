// A logical device, its queue, and ownership of the objects made from it.
#pragma once

#include <memory>

#include "host/vulkan/physical_device.h"

namespace kiln::vulkan {

// Destroys one object of a device. Device::create fills it.
template <class Handle>
class Owned {
 public:
  Owned() = default;
  Owned(const Owned&) = delete;
  Owned& operator=(const Owned&) = delete;
  ~Owned() {
    if (handle_ != VK_NULL_HANDLE) destroy_(device_, handle_, nullptr);
  }

  Handle get() const { return handle_; }
  const Handle* address() const { return &handle_; }

 private:
  friend class Device;

  Handle handle_ = VK_NULL_HANDLE;
  VkDevice device_ = VK_NULL_HANDLE;
  void(VKAPI_PTR* destroy_)(VkDevice, Handle, const VkAllocationCallbacks*) = nullptr;
};

// The caller's. Without a device, Kiln creates its own.
struct BorrowedHandles {
  VkDevice device = VK_NULL_HANDLE;
  VkQueue queue = VK_NULL_HANDLE;
};

class Device {
 public:
  Device(std::shared_ptr<Instance> instance, PhysicalDevice physical, Statistics& statistics,
         const BorrowedHandles& borrowed);

  VkDevice handle() const { return handle_; }
  bool is_borrowed() const { return !owned_; }
  bool pushes_descriptors() const { return vk_.vkCmdPushDescriptorSetKHR != nullptr; }
  const DeviceFunctions& vk() const { return vk_; }
  const PhysicalDevice& physical() const { return physical_; }
  VkQueue queue() const { return queue_; }
  Statistics& statistics() const { return statistics_; }
  bool is_validated() const { return instance_->is_validated(); }
  void check(VkResult result, const char* action) const { instance_->check(result, action); }

  // Calls `make(device, args..., allocator, &handle)`, the form of every vkCreate function.
  template <class Handle, class Make, class Destroy, class... Args>
  void create(Owned<Handle>& owner, const char* action, Make make, Destroy destroy, Args... args) const {
    Handle made = VK_NULL_HANDLE;
    const VkResult result = make(handle(), args..., nullptr, &made);
    if (result == VK_SUCCESS) owner.handle_ = made;
    owner.device_ = handle();
    owner.destroy_ = destroy;
    check(result, action);
  }

 private:
  struct Destroyer {
    const DeviceFunctions* vk;
    void operator()(VkDevice device) const {
      if (vk->vkDestroyDevice != nullptr) vk->vkDestroyDevice(device, nullptr);
    }
  };

  void create_own();

  std::shared_ptr<Instance> instance_;
  PhysicalDevice physical_;
  Statistics& statistics_;
  DeviceFunctions vk_{};
  std::unique_ptr<VkDevice_T, Destroyer> owned_;
  VkDevice handle_;
  VkQueue queue_;
};

}  // namespace kiln::vulkan
