// Words at any address: a caller's arrays need no alignment.
#pragma once

#include <cstring>

namespace kiln {

template <class Word>
Word load(const void* bytes) {
  Word word{};
  std::memcpy(&word, bytes, sizeof word);
  return word;
}

template <class Word>
void store(void* bytes, const Word& word) {
  std::memcpy(bytes, &word, sizeof word);
}

}  // namespace kiln
