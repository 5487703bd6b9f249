#include "makeshader/pack/format.h"

#include <xxhash.h>

namespace kiln::pack {

uint64_t hash(std::string_view bytes) {
  // An empty view may have no data at all.
  const char* const data = bytes.data();
  return data == nullptr ? XXH64("", 0, 0) : XXH64(data, bytes.size(), 0);
}

}  // namespace kiln::pack
