#pragma once

#include <algorithm>
#include <string>
#include <vector>

namespace felsic::test {

/// A command line, as `main` gets it.
struct Arguments {
  explicit Arguments(std::string line) : text(std::move(line)) {
    std::ranges::replace(text, ' ', '\0');
    for (std::size_t i = 0; i < text.size(); ++i) {
      if (text[i] != '\0' && (i == 0 || text[i - 1] == '\0')) words.push_back(&text[i]);
    }
    words.push_back(nullptr);
  }
  [[nodiscard]] int count() const { return static_cast<int>(words.size()) - 1; }

  std::string text;
  std::vector<char*> words;
};

}  // namespace felsic::test
