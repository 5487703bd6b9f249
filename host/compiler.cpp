#include "host/compiler.h"

#include "makeshader/pack/bytes.h"

namespace kiln {

uint64_t cache_id(const pack::KernelCall& call, uint32_t settings) {
  pack::ByteWriter subject;
  subject.integer(settings);
  subject.string(call.variant->name);
  for (const uint32_t constant : call.constants) subject.integer(constant);
  return pack::hash(subject.bytes());
}

}  // namespace kiln
