#include "app/files/plain_text.hpp"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <cstdlib>

#include "gpu/core/text.hpp"

namespace gridscope {
namespace {

bool is_blank(char letter) {
  return letter == ' ' || letter == '\t' || letter == '\f' || letter == '\x1A';
}

// The spellings that from_chars lacks.
std::optional<double> read_unusual_real(std::string_view word) {
  constexpr std::string_view minus_sign = "−";
  std::string text = lower_case(word);
  if (text.starts_with(minus_sign)) text.replace(0, minus_sign.size(), "-");
  const double sign = text.starts_with('-') ? -1 : 1;
  if (const std::size_t at = text.find("1.#"); at <= 1) {  // Microsoft's old C library
    const std::string_view name = std::string_view(text).substr(at + 3);
    if (name.starts_with("inf")) return sign * INFINITY;
    if (name.starts_with("ind") || name.starts_with("qnan") || name.starts_with("snan")) return NAN;
  }
  if (text.find('x') == std::string::npos &&
      text.find_first_of("0123456789") != std::string::npos) {
    if (text.ends_with('f')) text.pop_back();
    std::ranges::replace(text, 'd', 'e');  // Fortran's doubles
  }
  if (text.empty() || is_blank(text.front())) return std::nullopt;
  char* end = nullptr;
  const double value = std::strtod(text.c_str(), &end);
  return end == text.c_str() + text.size() ? std::optional(value) : std::nullopt;
}

}  // namespace

std::string_view take_line(std::string_view& rest) {
  const auto* end =
      std::ranges::find_if(rest, [](char letter) { return letter == '\n' || letter == '\r'; });
  const std::string_view line(rest.begin(), end);
  rest.remove_prefix(line.size());
  if (rest.starts_with('\r')) rest.remove_prefix(1);
  if (rest.starts_with('\n')) rest.remove_prefix(1);
  return line;
}

std::string_view take_word(std::string_view& line) {
  const auto* begin = std::ranges::find_if_not(line, is_blank);
  const std::string_view word(begin, std::find_if(begin, line.end(), is_blank));
  line = {word.end(), line.end()};
  return word;
}

std::string_view trimmed(std::string_view text) {
  while (!text.empty() && is_blank(text.front())) text.remove_prefix(1);
  while (!text.empty() && is_blank(text.back())) text.remove_suffix(1);
  return text;
}

std::string_view without_byte_order_mark(std::string_view text) {
  constexpr std::string_view mark = "\xEF\xBB\xBF";
  return text.substr(text.starts_with(mark) ? mark.size() : 0);
}

std::optional<double> read_real(std::string_view word) {
  double value = 0;
  const auto [end, error] = std::from_chars(word.begin(), word.end(), value);
  if (error == std::errc{} && end == word.end()) return value;
  return read_unusual_real(word);
}

}  // namespace gridscope
