#include "app/capture/saved_json.hpp"

#include "gpu/core/error.hpp"

namespace gridscope {

// The parser's own callback could count the depth, but with one it takes quadratic time over a list
// of objects.
Json parse_saved_json(std::string_view text) {
  constexpr int most_depth = 64;
  int depth = 0;
  bool is_quoted = false;
  for (std::size_t i = 0; i < text.size(); ++i) {
    if (text[i] == '\\') {
      ++i;
    } else if (text[i] == '"') {
      is_quoted = !is_quoted;
    } else if (!is_quoted && (text[i] == ']' || text[i] == '}')) {
      --depth;
    } else if (!is_quoted && (text[i] == '[' || text[i] == '{') && ++depth > most_depth) {
      refuse("its state nests deeper than {}", most_depth);
    }
  }
  return Json::parse(text);
}

}  // namespace gridscope
