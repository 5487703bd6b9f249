#include "makeshader/manifest/model.h"

#include <fmt/format.h>

#include "makeshader/pack/format.h"

namespace kiln::makeshader {

Declarations Kernel::all_declarations() const {
  Declarations all;
  const auto append = [&all](const Declarations& more) {
    all.buffers.insert(all.buffers.end(), more.buffers.begin(), more.buffers.end());
    all.parameters.insert(all.parameters.end(), more.parameters.begin(), more.parameters.end());
    all.constants.insert(all.constants.end(), more.constants.begin(), more.constants.end());
  };
  for (const Part& part : parts) append(part.declarations);
  append(own);
  return all;
}

uint64_t interface_hash(const Kernel& kernel, const Variant& variant) {
  const Declarations all = kernel.all_declarations();
  std::string text = fmt::format("features {}\n", variant.features);
  for (const Buffer& buffer : all.buffers) {
    text += fmt::format("buffer {} {}\n", buffer.written ? "write" : "read", buffer.name.text);
  }
  for (const Scalar& parameter : all.parameters) {
    text += fmt::format("parameter {} {}\n", parameter.type, parameter.name.text);
  }
  for (const Scalar& constant : all.constants) {
    text += fmt::format("constant {} {}\n", constant.type, constant.name.text);
  }
  return pack::hash(text);
}

}  // namespace kiln::makeshader
