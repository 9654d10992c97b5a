#include "app/files/table_dialect.hpp"

#include <algorithm>

#include "app/files/plain_text.hpp"
#include "gpu/core/text.hpp"

namespace gridscope {
namespace {

// A spreadsheet's failed cell starts with # too, and a row must not vanish for one.
bool starts_comment(std::string_view text) {
  for (const char* failure :
       {"#N/A", "#DIV/0", "#NUM!", "#VALUE!", "#REF!", "#NAME?", "#NULL!", "#NV"}) {
    if (text.starts_with(failure)) return false;
  }
  return text.starts_with('#') || text.starts_with("//");
}

std::string_view without_comment(std::string_view line) {
  if (trimmed(line).starts_with('%')) return {};
  for (std::size_t at = 0; at < line.size(); ++at) {
    const bool starts_word = at == 0 || line[at - 1] == ' ' || line[at - 1] == '\t';
    if ((line[at] == '#' || line[at] == '/') && starts_word && starts_comment(line.substr(at)))
      return line.substr(0, at);
  }
  return line;
}

std::string_view unquoted(std::string_view cell) {
  cell = trimmed(cell);
  return cell.size() >= 2 && cell.front() == '"' && cell.back() == '"'
             ? trimmed(cell.substr(1, cell.size() - 2))
             : cell;
}

}  // namespace

TableLines::TableLines(std::string_view text) : rest_(without_byte_order_mark(text)) {}

std::optional<TableLine> TableLines::next() {
  while (!rest_.empty()) {
    ++number_;
    const std::string_view text = without_comment(take_line(rest_));
    if (text.find_first_not_of(" \t\f\x1A,;|\"") != std::string_view::npos)
      return TableLine{number_, text};
  }
  return std::nullopt;
}

// The dialects are in the order in which they win a tie. "1,5" is two cells, as `export` writes
// them; but no comma parts cells where a semicolon or a tab does.
std::optional<TableDialect> TableDialect::of(std::string_view text) {
  constexpr int lines_tried = 200;
  const std::array<TableDialect, 5> dialects{{{','}, {';'}, {'\t'}, {'|'}, {' '}}};
  std::array<int, dialects.size()> scores{};
  std::vector<std::string_view> cells;
  TableLines lines(text);
  for (int tried = 0; tried < lines_tried;) {
    const std::optional<TableLine> line = lines.next();
    if (!line) break;
    bool is_numbers = false;
    for (std::size_t i = 0; i < dialects.size(); ++i) {
      dialects[i].split(line->text, cells);
      if (!std::ranges::all_of(
              cells, [](std::string_view cell) { return cell.empty() || read_cell(cell); }))
        continue;
      // A single cell is one in every dialect.
      scores[i] += cells.size() > 1 ? 2 : 1;
      is_numbers = true;
    }
    tried += is_numbers ? 1 : 0;
  }
  const auto* best = std::ranges::max_element(scores);
  return *best == 0 ? std::nullopt : std::optional(dialects[best - scores.begin()]);
}

void TableDialect::split(std::string_view line, std::vector<std::string_view>& cells) const {
  cells.clear();
  if (separator == ' ') {
    for (std::string_view word = take_word(line); !word.empty(); word = take_word(line))
      cells.push_back(unquoted(word));
    return;
  }
  bool is_quoted = false;
  std::size_t begin = 0;
  for (std::size_t at = 0; at <= line.size(); ++at) {
    if (at < line.size() && line[at] == '"') is_quoted = !is_quoted;
    if (at < line.size() && (is_quoted || line[at] != separator)) continue;
    cells.push_back(unquoted(line.substr(begin, at - begin)));
    begin = at + 1;
  }
  while (!cells.empty() && cells.back().empty()) cells.pop_back();
}

std::optional<double> read_cell(std::string_view cell) {
  if (const std::size_t comma = cell.find(','); comma != std::string_view::npos) {
    // "1, 2" has two cells, and not the numbers "1," and "2".
    if (comma + 1 == cell.size()) return std::nullopt;
    return read_real(std::string(cell).replace(comma, 1, "."));
  }
  if (const std::optional<double> value = read_real(cell)) return value;
  const std::string word = lower_case(cell);
  return word == "true" ? std::optional(1.0) : word == "false" ? std::optional(0.0) : std::nullopt;
}

}  // namespace gridscope
