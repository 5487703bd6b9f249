#include "host/vulkan/driver_caches.h"

#include <algorithm>
#include <cstring>
#include <vector>

#include "dispatchers/error.h"
#include "pipeline_cache/miss.h"

namespace kiln::vulkan {
namespace {

// Drivers should check this themselves, and some do not.
bool has_own_header(std::string_view data, const VkPhysicalDeviceProperties& device) {
  VkPipelineCacheHeaderVersionOne own{.headerSize = sizeof own,
                                      .headerVersion = VK_PIPELINE_CACHE_HEADER_VERSION_ONE,
                                      .vendorID = device.vendorID,
                                      .deviceID = device.deviceID};
  std::ranges::copy(device.pipelineCacheUUID, own.pipelineCacheUUID);
  return data.size() >= sizeof own && std::memcmp(data.data(), &own, sizeof own) == 0;
}

}  // namespace

DriverCaches::Lease::Lease(DriverCaches& caches) : caches_(caches) {
  const std::scoped_lock lock(caches_.mutex_);
  if (caches_.idle_.empty()) {
    std::list<Owned<VkPipelineCache>> made(1);
    caches_.create(made.front());
    caches_.idle_.splice(caches_.idle_.end(), made);
  }
  cache_ = caches_.idle_.begin();
  caches_.leased_.splice(caches_.leased_.end(), caches_.idle_, cache_);
}

DriverCaches::Lease::~Lease() {
  const std::scoped_lock lock(caches_.mutex_);
  caches_.idle_.splice(caches_.idle_.end(), caches_.leased_, cache_);
}

void DriverCaches::create(Owned<VkPipelineCache>& cache, std::string_view data) const {
  const VkPipelineCacheCreateInfo info{.sType = VK_STRUCTURE_TYPE_PIPELINE_CACHE_CREATE_INFO,
                                       .initialDataSize = data.size(),
                                       .pInitialData = data.data()};
  device_.create(cache, "create a pipeline cache", device_.vk().vkCreatePipelineCache,
                 device_.vk().vkDestroyPipelineCache, &info);
}

void DriverCaches::import_data(std::string_view data) {
  if (!has_own_header(data, device_.physical().properties))
    throw pipeline_cache::Miss("the cache's pipelines are not this driver's");
  try {
    create(imported_, data);
  } catch (const Error& error) {
    throw pipeline_cache::Miss(fmt::format("the driver refused the cache: {}", error.what()));
  }
}

std::string DriverCaches::export_data() {
  std::vector<VkPipelineCache> sources;
  if (imported() != VK_NULL_HANDLE) sources.push_back(imported());
  std::unique_lock lock(mutex_);
  for (const auto* caches : {&idle_, &leased_}) {
    for (const Owned<VkPipelineCache>& cache : *caches) sources.push_back(cache.get());
  }
  lock.unlock();
  if (sources.empty()) return {};

  // No other thread may use the target of a merge. So its size also holds still between the two queries.
  Owned<VkPipelineCache> merged;
  create(merged);
  const DeviceFunctions& vk = device_.vk();
  device_.check(vk.vkMergePipelineCaches(device_.handle(), merged.get(),
                                         static_cast<uint32_t>(sources.size()), sources.data()),
                "merge pipeline caches");
  size_t size = 0;
  device_.check(vk.vkGetPipelineCacheData(device_.handle(), merged.get(), &size, nullptr),
                "measure a pipeline cache");
  std::string data(size, '\0');
  device_.check(vk.vkGetPipelineCacheData(device_.handle(), merged.get(), &size, data.data()),
                "read a pipeline cache");
  data.resize(size);
  return data;
}

}  // namespace kiln::vulkan
