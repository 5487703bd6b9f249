// kiln/cache.h.
#include <algorithm>
#include <system_error>

#include "host/api/handles.h"
#include "host/api/status.h"

using kiln::given;
using kiln::guard;

const char* kiln_cache_miss(const kiln_context* context) {
  return context == nullptr ? "context is NULL" : kiln::text_or_null(context->context->cache().miss());
}

kiln_status kiln_cache_save(kiln_context* context) {
  return guard([&] {
    kiln::pipeline_cache::Store& cache = given(context, "context").context->cache();
    kiln::require(cache.has_file(), "the context has no cache_file");
    try {
      cache.save();
    } catch (const std::system_error& error) {
      throw kiln::Error(KILN_INVALID, fmt::format("cannot save the cache: {}", error.what()));
    }
  });
}

kiln_status kiln_cache_export(kiln_context* context, void** data, size_t* size) {
  return guard([&] {
    void*& given_data = given(data, "data");
    size_t& given_size = given(size, "size");
    const std::string bytes = given(context, "context").context->cache().bytes();
    char* copy = new char[bytes.size()];
    std::ranges::copy(bytes, copy);
    given_data = copy;
    given_size = bytes.size();
  });
}

void kiln_cache_free(void* data) { delete[] static_cast<char*>(data); }
