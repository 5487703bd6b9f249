// Caches that are wrong in spite of a right checksum.
#pragma once

#include "makeshader/pack/bytes.h"
#include "makeshader/pack/format.h"
#include "pipeline_cache/container.h"

namespace kiln::test {

// With the size and the checksum in its header set anew. It serves for a pack too.
inline std::string resealed(const std::string& bytes) {
  constexpr size_t kMagicAndVersion = 12;
  const std::string body = bytes.substr(pipeline_cache::kHeaderBytes);
  pack::ByteWriter whole;
  whole.raw(bytes.substr(0, kMagicAndVersion));
  whole.integer(static_cast<uint32_t>(bytes.size()));
  whole.integer(pack::hash(body));
  return whole.bytes() + body;
}

// Reads the key as docs/cache.md lays it out.
inline pipeline_cache::Key key_of(std::string_view bytes) {
  pack::ByteReader body(bytes.substr(pipeline_cache::kHeaderBytes));
  pipeline_cache::Key key{.api = std::string(body.string())};
  pack::ByteReader device(body.string());
  key.vendor_id = device.integer<uint32_t>();
  key.device_id = device.integer<uint32_t>();
  key.device_name = device.string();
  pack::ByteReader driver(body.string());
  key.driver = driver.string();
  key.driver_version = driver.integer<uint32_t>();
  key.uuid = driver.string();
  key.subgroup_size = pack::ByteReader(body.string()).integer<uint32_t>();
  key.pointer_size = pack::ByteReader(body.string()).integer<uint32_t>();
  key.pack_hash = pack::ByteReader(body.string()).integer<uint64_t>();
  return key;
}

inline pipeline_cache::Contents contents_of(std::string_view bytes) { return decode(key_of(bytes), bytes); }

// `edit` takes the key and the contents.
template <class Edit>
std::string edited(std::string_view bytes, const Edit& edit) {
  pipeline_cache::Key key = key_of(bytes);
  pipeline_cache::Contents contents = contents_of(bytes);
  edit(key, contents);
  return encode(key, contents);
}

}  // namespace kiln::test
