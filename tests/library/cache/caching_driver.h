// The system's driver, with pipeline caches that work and can be watched. lavapipe's own hold nothing.
#pragma once

#include <atomic>
#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <set>
#include <string>
#include <vector>

#include "tests/library/support/faulty_loader.h"

namespace kiln::test {

// One exists at a time, and outlives the contexts that it opens.
class CachingDriver {
 public:
  CachingDriver();

  // Throws if the device does not open.
  ContextHandle open(const kiln_context_options& options) const { return loader_.open_context(options); }
  // Later contexts, which have the same options and come one at a time, share an instance and a device. They
  // then open several times faster.
  void reuse_device();
  size_t modules() const { return loader_.calls("vkCreateShaderModule"); }
  size_t submissions() const { return loader_.calls("vkQueueSubmit"); }

  // Runs in each compile, on its thread. Any other result than VK_SUCCESS fails the compile.
  std::function<VkResult()> on_compile;
  bool refuses_data = false;
  size_t padding = 0;  // Further bytes in each cache's data; a multiple of 8.

  std::vector<std::string> imports;          // All the data that caches were created with.
  std::atomic<size_t> compiles = 0;          // Of pipelines that the given cache did not hold.
  std::atomic<bool> shared_a_cache = false;  // Two compiles were under way in one cache.

 private:
  struct Cache {
    std::set<uint64_t> pipelines;
    bool is_compiling = false;
  };

  VkResult create_cache(VkDevice device, std::string_view data, VkPipelineCache* cache);
  std::string data_of(VkDevice device, VkPipelineCache cache);
  VkResult compile(VkPipelineCache handle, const VkPipelineShaderStageCreateInfo& stage);

  FaultyLoader loader_;
  std::shared_ptr<VkInstance_T> reused_instance_;
  std::shared_ptr<VkDevice_T> reused_device_;
  std::mutex mutex_;
  std::map<VkShaderModule, uint64_t> code_hashes_;
  std::map<VkPipelineCache, Cache> caches_;
};

}  // namespace kiln::test
