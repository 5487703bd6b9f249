#include "tests/library/cache/caching_driver.h"

#include <cstring>
#include <span>
#include <tuple>
#include <utility>

#include "makeshader/pack/format.h"

namespace kiln::test {
namespace {

// A cache's data is the real driver's header, the hash of each pipeline, and zeros.
constexpr size_t kHeaderBytes = sizeof(VkPipelineCacheHeaderVersionOne);

uint64_t hash_of(const void* data, size_t size) { return pack::hash({static_cast<const char*>(data), size}); }

// A hook for a vkCreate function, whose last argument receives the object.
template <class Object, class Create, class Destroy>
auto create_once(std::shared_ptr<Object>& kept, Create create, Destroy destroy) {
  return [&kept, create, destroy](auto... arguments) {
    Object** made = std::get<Object**>(std::tuple(arguments...));
    if (!kept) {
      if (const VkResult result = create(arguments...); result != VK_SUCCESS) return result;
      kept.reset(*made, [destroy](Object* object) { destroy(object, nullptr); });
    }
    *made = kept.get();
    return VK_SUCCESS;
  };
}

}  // namespace

CachingDriver::CachingDriver() {
  FaultyLoader::Hooks& hooks = loader_.hooks;
  hooks.vkCreateShaderModule = [this](VkDevice device, const auto* info, auto allocator,
                                      VkShaderModule* module) {
    const VkResult result = loader_.real.vkCreateShaderModule(device, info, allocator, module);
    const std::scoped_lock lock(mutex_);
    code_hashes_[*module] = hash_of(info->pCode, info->codeSize);
    return result;
  };
  hooks.vkCreatePipelineCache = [this](VkDevice device, const auto* info, auto, VkPipelineCache* cache) {
    return create_cache(device, {static_cast<const char*>(info->pInitialData), info->initialDataSize}, cache);
  };
  hooks.vkMergePipelineCaches = [this](VkDevice device, VkPipelineCache target, uint32_t count,
                                       auto sources) {
    const std::scoped_lock lock(mutex_);
    for (VkPipelineCache source : std::span(sources, count))
      caches_.at(target).pipelines.merge(std::set(caches_.at(source).pipelines));
    return loader_.real.vkMergePipelineCaches(device, target, count, sources);
  };
  hooks.vkGetPipelineCacheData = [this](VkDevice device, VkPipelineCache cache, size_t* size, void* data) {
    const std::string bytes = data_of(device, cache);
    *size = data == nullptr ? bytes.size() : bytes.copy(static_cast<char*>(data), *size);
    return *size == bytes.size() ? VK_SUCCESS : VK_INCOMPLETE;
  };
  hooks.vkCreateComputePipelines = [this](VkDevice device, VkPipelineCache cache, uint32_t count,
                                          const auto* info, auto... rest) {
    const VkResult result = compile(cache, info->stage);
    return result != VK_SUCCESS ? result
                                : loader_.real.vkCreateComputePipelines(device, cache, count, info, rest...);
  };
}

void CachingDriver::reuse_device() {
  const FaultyLoader::Functions& real = loader_.real;
  loader_.hooks.vkCreateInstance =
      create_once(reused_instance_, real.vkCreateInstance, real.vkDestroyInstance);
  loader_.hooks.vkCreateDevice = create_once(reused_device_, real.vkCreateDevice, real.vkDestroyDevice);
  loader_.hooks.vkDestroyInstance = [](auto...) {};
  loader_.hooks.vkDestroyDevice = [](auto...) {};
}

VkResult CachingDriver::create_cache(VkDevice device, std::string_view data, VkPipelineCache* cache) {
  const std::scoped_lock lock(mutex_);
  if (!data.empty()) imports.emplace_back(data);
  if (!data.empty() && refuses_data) return VK_ERROR_INITIALIZATION_FAILED;
  const VkPipelineCacheCreateInfo empty{.sType = VK_STRUCTURE_TYPE_PIPELINE_CACHE_CREATE_INFO};
  const VkResult result = loader_.real.vkCreatePipelineCache(device, &empty, nullptr, cache);
  Cache& made = caches_[*cache] = {};
  for (size_t at = kHeaderBytes; at + sizeof(uint64_t) <= data.size(); at += sizeof(uint64_t)) {
    uint64_t pipeline = 0;
    std::memcpy(&pipeline, &data[at], sizeof pipeline);
    if (pipeline == 0) break;
    made.pipelines.insert(pipeline);
  }
  return result;
}

std::string CachingDriver::data_of(VkDevice device, VkPipelineCache cache) {
  size_t size = 0;
  EXPECT_EQ(loader_.real.vkGetPipelineCacheData(device, cache, &size, nullptr), VK_SUCCESS);
  std::string bytes(size, '\0');
  EXPECT_EQ(loader_.real.vkGetPipelineCacheData(device, cache, &size, bytes.data()), VK_SUCCESS);
  bytes.resize(kHeaderBytes);
  const std::scoped_lock lock(mutex_);
  for (const uint64_t& pipeline : caches_.at(cache).pipelines)
    bytes.append(reinterpret_cast<const char*>(&pipeline), sizeof pipeline);
  return bytes.append(padding, '\0');
}

VkResult CachingDriver::compile(VkPipelineCache handle, const VkPipelineShaderStageCreateInfo& stage) {
  std::unique_lock lock(mutex_);
  const VkSpecializationInfo& constants = *stage.pSpecializationInfo;
  const uint64_t pipeline = code_hashes_.at(stage.module) ^ hash_of(constants.pData, constants.dataSize);
  Cache& cache = caches_[handle];
  if (cache.pipelines.contains(pipeline)) return VK_SUCCESS;

  ++compiles;
  if (std::exchange(cache.is_compiling, true)) shared_a_cache = true;
  lock.unlock();
  const VkResult result = on_compile ? on_compile() : VK_SUCCESS;
  lock.lock();
  cache.is_compiling = false;
  if (result == VK_SUCCESS) cache.pipelines.insert(pipeline);
  return result;
}

}  // namespace kiln::test
