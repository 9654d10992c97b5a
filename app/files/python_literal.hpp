// Parses the Python literals of a .npy header as data. Nothing is evaluated.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace gridscope {

struct PythonLiteral {
  enum class Kind { none, boolean, integer, text, sequence, dictionary };
  Kind kind = Kind::none;
  int64_t number = 0;                // of a boolean or an integer
  std::string text;                  // UTF-8
  std::vector<PythonLiteral> items;  // a dictionary's alternate between key and value
};

inline constexpr int max_literal_nesting = 64;

// Headers before version 3 are Latin-1, and later ones UTF-8.
PythonLiteral parse_python_literal(std::string_view text, bool latin1);

}  // namespace gridscope
