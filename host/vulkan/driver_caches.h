// The driver's pipeline caches. A driver may hold a cache's lock for a whole compile, so each compile that is
// under way has a cache to itself, and an export merges them.
#pragma once

#include <list>
#include <mutex>
#include <string>
#include <string_view>

#include "host/vulkan/device.h"

namespace kiln::vulkan {

class DriverCaches {
 public:
  // A cache that no other thread compiles into.
  class Lease {
   public:
    explicit Lease(DriverCaches& caches);
    Lease(const Lease&) = delete;
    Lease& operator=(const Lease&) = delete;
    ~Lease();

    VkPipelineCache handle() const { return cache_->get(); }

   private:
    DriverCaches& caches_;
    std::list<Owned<VkPipelineCache>>::iterator cache_;
  };

  explicit DriverCaches(const Device& device) : device_(device) {}

  // As in pipeline_cache::Driver.
  void import_data(std::string_view data);
  std::string export_data();

  // For the pipelines that it holds, which threads only look up. Null if nothing was imported.
  VkPipelineCache imported() const { return imported_.get(); }

 private:
  void create(Owned<VkPipelineCache>& cache, std::string_view data = {}) const;

  const Device& device_;
  Owned<VkPipelineCache> imported_;
  std::mutex mutex_;
  std::list<Owned<VkPipelineCache>> idle_, leased_;
};

}  // namespace kiln::vulkan
