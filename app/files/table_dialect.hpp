// How a table of numbers is written: what parts its cells, and what its decimal mark is.
#pragma once

#include <optional>
#include <string>
#include <vector>

namespace gridscope {

// A line without its comment, and its number in the file.
struct TableLine {
  int64_t number = 0;
  std::string_view text;
};

// Those that hold more than blanks, separators and a comment.
class TableLines {
 public:
  explicit TableLines(std::string_view text);
  std::optional<TableLine> next();

 private:
  std::string_view rest_;
  int64_t number_ = 0;
};

struct TableDialect {
  char separator = ' ';  // a space stands for any run of blanks

  // By the first lines that hold only numbers. Nothing if there is no such line.
  static std::optional<TableDialect> of(std::string_view text);

  // Without their blanks and quotes, and without the empty ones at the end of the line.
  void split(std::string_view line, std::vector<std::string_view>& cells) const;
};

// A comma in a cell is a decimal mark. TRUE and FALSE are 1 and 0.
std::optional<double> read_cell(std::string_view cell);

}  // namespace gridscope
