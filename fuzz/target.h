// What each fuzzer defines, and what they share.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace kiln::fuzz {

// Valid inputs to start from.
std::vector<std::string> seeds();
// Catches only the reader's own refusal: any other exception is a finding.
void try_input(std::string_view input);

// Reports a finding unless `holds`.
void expect(bool holds);

// Packs and caches start alike. This sets the size and the checksum in such a header, which no mutation would
// get right. The result is exactly as long as its allocation, so that any read past it shows.
std::vector<char> sealed(std::string_view input);

}  // namespace kiln::fuzz
