// Seeded damage to text and files, for tests that a parser accepts or refuses but never breaks.
#pragma once

#include <random>
#include <span>
#include <string>

namespace gridscope {

// One to three edits: a byte changed, a stretch cut or doubled, or one of `words` put in.
inline std::string mutated(std::string text, std::span<const std::string_view> words,
                           std::mt19937& random) {
  for (uint32_t edits = 1 + random() % 3; edits > 0 && !text.empty(); --edits) {
    const std::size_t at = random() % text.size();
    const std::size_t length = 1 + random() % 8;
    const std::string_view word = words[random() % words.size()];
    switch (random() % 5) {
      case 0:
        text[at] = static_cast<char>(random());
        break;
      case 1:
        text.erase(at, length);
        break;
      case 2:
        text.insert(at, text.substr(at, length));
        break;
      case 3:
        text.insert(at, word);
        break;
      default:
        text.replace(at, word.size(), word);
    }
  }
  return text;
}

}  // namespace gridscope
