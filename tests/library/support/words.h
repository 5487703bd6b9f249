// Cases written as on the `kiln` command line.
#pragma once

#include <string>
#include <vector>

#include "bench/ops/op.h"

namespace kiln::test {

using Words = std::vector<std::string>;

// Drops empty pieces.
Words split(const std::string& text, char separator = ' ');

// From an op and its arguments, such as "conv1x1 m=3 n=40 k=96".
bench::Recipe recipe_of(const std::string& text);

}  // namespace kiln::test
