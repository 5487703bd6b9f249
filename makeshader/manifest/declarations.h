#pragma once

#include "makeshader/manifest/model.h"
#include "makeshader/manifest/section.h"

namespace kiln::makeshader {

// Parses the `buffers`, `parameters` and `constants` of a part or a kernel.
Declarations read_declarations(const Section& section);
std::vector<Overlay> read_overlays(const Section& kernel);

}  // namespace kiln::makeshader
