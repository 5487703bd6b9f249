#include "pipeline_cache/key.h"

#include <array>
#include <cinttypes>
#include <cstdio>

#include "makeshader/pack/format.h"

namespace kiln::pipeline_cache {

std::string file_name(const Key& key) {
  const std::string driver_name = key.driver.substr(0, key.driver.find(' '));
  std::array<char, 48> numbers{};
  static_cast<void>(std::snprintf(numbers.data(), numbers.size(), "-%04" PRIx32 "-%04" PRIx32 "-%016" PRIx64,
                                  key.vendor_id, key.device_id,
                                  pack::hash(key.device_name + '\n' + driver_name) + key.pointer_size));
  return key.api + numbers.data() + ".cache";
}

}  // namespace kiln::pipeline_cache
