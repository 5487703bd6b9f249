// A backend's way from a pack to pipelines. Threads may compile side by side.
#pragma once

#include <memory>

#include "host/backend.h"
#include "makeshader/pack/reader.h"

namespace kiln {

class Compiler : public BackendObject {
 public:
  // Takes the backend's kind of code from `pack`. Only the call's variant, constants and counts matter.
  virtual std::unique_ptr<Pipeline> compile(const pack::Reader& pack, const pack::KernelCall& call) = 0;
};

}  // namespace kiln
