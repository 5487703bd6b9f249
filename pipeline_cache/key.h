// What a cache was made for. It serves only where all of this is the same.
#pragma once

#include <cstdint>
#include <string>

namespace kiln::pipeline_cache {

struct Key {
  std::string api;  // Such as "vulkan".
  uint32_t vendor_id = 0;
  uint32_t device_id = 0;
  std::string device_name;
  std::string driver;  // Its name, then a space and whatever it says of its build.
  uint32_t driver_version = 0;
  std::string uuid;  // The API's own mark of compatible data, where it has one.
  uint32_t subgroup_size = 0;
  uint32_t pointer_size = sizeof(void*);
  uint64_t pack_hash = 0;
};

// Differs between devices and between drivers. It outlasts a new version of a driver or pack, so that the new
// cache replaces the old.
std::string file_name(const Key& key);

}  // namespace kiln::pipeline_cache
