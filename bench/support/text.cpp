#include "bench/support/text.h"

#include <fmt/core.h>

#include <cctype>

namespace kiln::bench {

std::string printable(std::string_view text) {
  std::string escaped;
  for (const char letter : text) {
    if (letter >= ' ' && letter <= '~') {
      escaped += letter;
    } else {
      escaped += fmt::format("\\x{:02x}", static_cast<unsigned char>(letter));
    }
  }
  return escaped;
}

std::string in_quotes(std::string_view text) {
  constexpr size_t kLongest = 100;
  return fmt::format("'{}{}'", printable(text.substr(0, kLongest)), text.size() > kLongest ? "..." : "");
}

std::string lowercase(std::string_view text) {
  std::string lower(text);
  for (char& letter : lower) letter = static_cast<char>(std::tolower(static_cast<unsigned char>(letter)));
  return lower;
}

std::vector<std::string> split_words(std::string_view text) {
  std::vector<std::string> words(1);
  for (const char letter : text) {
    if (letter == ' ') {
      words.emplace_back();
    } else {
      words.back() += letter;
    }
  }
  return words;
}

}  // namespace kiln::bench
