#include "makeshader/pack/format.h"

#include <xxhash.h>

namespace kiln::pack {

uint64_t hash(std::string_view bytes) { return XXH64(bytes.data(), bytes.size(), 0); }

}  // namespace kiln::pack
