#include "app/commands/language/words.hpp"

#include "gpu/core/error.hpp"

namespace gridscope {
namespace {

constexpr std::string_view spaces = " \t\r\n\f\v";

// Appends what stands between the quote at `start` and its partner, and returns the partner's
// place.
std::size_t read_quoted(std::string_view line, std::size_t start, std::string& word) {
  const char mark = line[start];
  for (std::size_t i = start + 1; i < line.size(); ++i) {
    if (line[i] == mark) return i;
    const bool escapes = mark == '"' && line[i] == '\\' && i + 1 < line.size() &&
                         std::string_view("\"\\$`").find(line[i + 1]) != std::string_view::npos;
    if (escapes) ++i;
    word += line[i];
  }
  refuse("the {} in column {} is never closed", mark, start + 1);
}

}  // namespace

Words split_words(std::string_view line) {
  Words words;
  std::size_t i = line.find_first_not_of(spaces);
  while (i < line.size() && line[i] != '#') {
    std::string& word = words.emplace_back();
    for (; i < line.size() && spaces.find(line[i]) == std::string_view::npos; ++i) {
      if (line[i] == '"' || line[i] == '\'') {
        i = read_quoted(line, i, word);
        continue;
      }
      if (line[i] == '\\') ++i;
      if (i == line.size()) refuse("the line ends in a backslash; a command takes one line");
      word += line[i];
    }
    i = line.find_first_not_of(spaces, i);
  }
  return words;
}

std::string quote(std::string_view text) {
  if (!text.empty() && text.find_first_of(spaces) == std::string_view::npos &&
      text.find_first_of("\"'\\#") == std::string_view::npos) {
    return std::string(text);
  }
  std::string quoted = "\"";
  for (const char letter : text) {
    if (letter == '"' || letter == '\\') quoted += '\\';
    quoted += letter;
  }
  return quoted + '"';
}

std::string join_words(std::span<const std::string> words) {
  std::string line;
  for (const std::string& word : words) line += (line.empty() ? "" : " ") + quote(word);
  return line;
}

}  // namespace gridscope
