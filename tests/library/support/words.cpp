#include "tests/library/support/words.h"

#include <sstream>

namespace kiln::test {

Words split(const std::string& text, char separator) {
  Words words;
  std::istringstream stream(text);
  for (std::string word; std::getline(stream, word, separator);) {
    if (!word.empty()) words.push_back(word);
  }
  return words;
}

bench::Recipe recipe_of(const std::string& text) {
  const Words words = split(text);
  return bench::find_op(words.front()).parse_recipe({words.begin() + 1, words.end()});
}

}  // namespace kiln::test
