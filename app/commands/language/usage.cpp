#include "app/commands/language/usage.hpp"

#include "app/commands/language/words.hpp"

namespace gridscope {

Usage::Usage(std::string usage) : text(std::move(usage)) {
  bool awaits_value = false;
  for (std::string word : split_words(text)) {
    const bool opens = word.starts_with('[');
    if (opens) word.erase(0, 1);
    const bool closes = std::ranges::count(word, ']') > std::ranges::count(word, '[');
    if (closes) word.pop_back();

    if (awaits_value && !opens && !word.starts_with("--")) {
      parameters.back().value = word;
      awaits_value = false;
    } else if (parameters.empty() && !opens && std::islower(word.front()) != 0) {
      name += (name.empty() ? "" : " ") + word;
    } else {
      const std::size_t equals = word.find('=');
      parameters.push_back({.name = word.substr(0, equals),
                            .value = equals == std::string::npos ? "" : word.substr(equals + 1),
                            .required = !opens});
      awaits_value = parameters.back().is_flag() && !closes && equals == std::string::npos;
    }
  }
}

std::vector<std::string> Usage::flags() const {
  std::vector<std::string> names;
  for (const Parameter& parameter : parameters) {
    if (parameter.is_flag()) names.push_back(parameter.name);
  }
  return names;
}

}  // namespace gridscope
