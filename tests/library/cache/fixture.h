// Contexts with a cache, on a driver that can be watched.
#pragma once

#include <sys/stat.h>

#include "pipeline_cache/container.h"
#include "pipeline_cache/file.h"
#include "tests/bench/helpers.h"
#include "tests/library/cache/caching_driver.h"
#include "tests/library/support/call.h"
#include "tests/library/support/device.h"
#include "tests/library/support/refusal.h"

namespace kiln::test {

using pipeline_cache::Contents;
using pipeline_cache::read_file;
using testing::HasSubstr;

// Each has one pipeline of its own, and compiles quickly.
inline constexpr const char* kFirstShape = "elementwise rows=2 columns=40";
inline constexpr const char* kSecondShape = "elementwise rows=2 columns=40 a_type=f32";

class CacheFixture : public testing::Test {
 protected:
  ContextHandle open_file(const std::string& path) {
    kiln_context_options options = options_;
    options.cache_file = path.c_str();
    return driver_.open(options);
  }

  ContextHandle open_bytes(const std::string& bytes) {
    kiln_context_options options = options_;
    options.cache_data = bytes.data();
    options.cache_size = bytes.size();
    return driver_.open(options);
  }

  // The bytes of a cache that has run `shape`.
  std::string cache_of(const char* shape) {
    const ContextHandle context = driver_.open(options_);
    expect_right_result(context, shape);
    return exported(context);
  }

  static std::string exported(const ContextHandle& context) {
    void* data = nullptr;
    size_t size = 0;
    bench::check(kiln_cache_export(context.get(), &data, &size));
    std::string bytes(static_cast<const char*>(data), size);
    kiln_cache_free(data);
    return bytes;
  }

  // Empty after a hit.
  static std::string miss_of(const ContextHandle& context) {
    const char* miss = kiln_cache_miss(context.get());
    return miss == nullptr ? "" : miss;
  }

  static uint64_t pipelines_of(const ContextHandle& context) {
    kiln_statistics statistics{};
    bench::check(kiln_context_statistics(context.get(), &statistics));
    return statistics.pipelines;
  }

  static void expect_right_result(const ContextHandle& context, const char* shape,
                                  kiln_path path = KILN_PATH_NOSUBGROUP) {
    Call call(context.get(), shape, path);
    ASSERT_THAT(kiln_program_run(call.program().get()), is_ok());
    EXPECT_EQ(call.fault(), "");
  }

  // Changes with any write to the file or replacement of it.
  static std::pair<ino_t, std::filesystem::file_time_type> stamp_of(const std::string& path) {
    struct stat status{};
    EXPECT_EQ(stat(path.c_str(), &status), 0);
    return {status.st_ino, std::filesystem::last_write_time(path)};
  }

  std::set<std::string> files_in_folder() const {
    std::set<std::string> names;
    for (const auto& entry : std::filesystem::directory_iterator(folder_.path("")))
      names.insert(entry.path().filename());
    return names;
  }

  CachingDriver driver_;
  kiln_context_options options_ = test_context_options();
  bench::TemporaryFolder folder_;
  const std::string path_ = folder_.path("cache");
};

}  // namespace kiln::test
