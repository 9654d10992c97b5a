#include "app/files/python_literal.hpp"

#include <algorithm>
#include <charconv>

#include "gpu/core/error.hpp"

namespace gridscope {
namespace {

using Kind = PythonLiteral::Kind;

void append_utf8(std::string& text, uint32_t code) {
  const int trailing = code < 0x80 ? 0 : code < 0x800 ? 1 : code < 0x10000 ? 2 : 3;
  constexpr uint32_t leads[] = {0x00, 0xC0, 0xE0, 0xF0};
  text += static_cast<char>(leads[trailing] | code >> 6 * trailing);
  for (int i = trailing - 1; i >= 0; --i) text += static_cast<char>(0x80 | (code >> 6 * i & 0x3F));
}

class LiteralParser {
 public:
  LiteralParser(std::string_view text, bool latin1) : all_(text), rest_(text), latin1_(latin1) {}

  PythonLiteral whole() {
    PythonLiteral result = value(0);
    skip_space();
    if (!rest_.empty()) unexpected("its end");
    return result;
  }

 private:
  [[noreturn]] void unexpected(std::string_view wanted) const {
    refuse("its header is damaged: expected {} at character {}; save the array again", wanted,
           all_.size() - rest_.size());
  }

  void skip_space() {
    rest_.remove_prefix(std::min(rest_.find_first_not_of(" \t\r\n"), rest_.size()));
  }

  bool accept(std::string_view token) {
    skip_space();
    if (!rest_.starts_with(token)) return false;
    rest_.remove_prefix(token.size());
    return true;
  }

  char next_in_string() {
    if (rest_.empty()) unexpected("a closing quote");
    const char letter = rest_.front();
    rest_.remove_prefix(1);
    return letter;
  }

  uint32_t escaped_code() {
    const char letter = next_in_string();
    const int digits = letter == 'x' ? 2 : letter == 'u' ? 4 : letter == 'U' ? 8 : 0;
    if (digits == 0) return letter == 'n' ? '\n' : letter == 't' ? '\t' : letter & 0x7F;
    const std::string_view hex = rest_.substr(0, digits);
    uint32_t code = 0;
    const char* end = std::from_chars(hex.begin(), hex.end(), code, 16).ptr;
    if (end - hex.begin() != digits || code > 0x10FFFF) unexpected("a character's number");
    rest_.remove_prefix(digits);
    return code;
  }

  PythonLiteral quoted(char quote) {
    PythonLiteral result{Kind::text};
    for (char letter = next_in_string(); letter != quote; letter = next_in_string()) {
      if (letter == '\\') {
        append_utf8(result.text, escaped_code());
      } else if (latin1_) {
        append_utf8(result.text, static_cast<unsigned char>(letter));
      } else {
        result.text += letter;
      }
    }
    return result;
  }

  PythonLiteral integer() {
    PythonLiteral result{Kind::integer};
    const auto [end, error] = std::from_chars(rest_.begin(), rest_.end(), result.number);
    if (error == std::errc::result_out_of_range) refuse("a size in its header overflows 64 bits");
    if (error != std::errc{}) unexpected("a value");
    rest_.remove_prefix(end - rest_.begin());
    accept("L");  // Python 2's long
    return result;
  }

  PythonLiteral collection(Kind kind, std::string_view close, int depth) {
    if (depth >= max_literal_nesting) refuse("its header nests over {} deep", max_literal_nesting);
    PythonLiteral result{kind};
    while (!accept(close)) {
      result.items.push_back(value(depth + 1));
      if (kind == Kind::dictionary) {
        if (!accept(":")) unexpected("':'");
        result.items.push_back(value(depth + 1));
      }
      if (!accept(",") && !rest_.starts_with(close)) unexpected(fmt::format("',' or '{}'", close));
    }
    return result;
  }

  PythonLiteral value(int depth) {
    if (accept("{")) return collection(Kind::dictionary, "}", depth);
    if (accept("(")) return collection(Kind::sequence, ")", depth);
    if (accept("[")) return collection(Kind::sequence, "]", depth);
    if (accept("'") || accept("u'")) return quoted('\'');
    if (accept("\"") || accept("u\"")) return quoted('"');
    if (accept("True")) return {Kind::boolean, 1};
    if (accept("False")) return {Kind::boolean, 0};
    if (accept("None")) return {};
    return integer();
  }

  std::string_view all_;
  std::string_view rest_;
  bool latin1_;
};

}  // namespace

PythonLiteral parse_python_literal(std::string_view text, bool latin1) {
  return LiteralParser(text, latin1).whole();
}

}  // namespace gridscope
