// Tables of numbers in text. What could be read in two ways is refused, with its line.
#include <algorithm>
#include <cmath>

#include "app/files/formats.hpp"
#include "app/files/input_file.hpp"
#include "app/files/known_formats.hpp"
#include "app/files/table_dialect.hpp"
#include "gpu/core/progress.hpp"
#include "gpu/core/text.hpp"

namespace gridscope {
namespace {

using Cells = std::vector<std::string_view>;

constexpr int64_t max_table_bytes = int64_t{4} << 30;

bool is_digits(std::string_view text) {
  return !text.empty() &&
         std::ranges::all_of(text, [](char letter) { return letter >= '0' && letter <= '9'; });
}

// "1,234" is a little over one in much of the world, and a little over a thousand in the rest.
bool may_group_thousands(std::string_view cell, std::size_t comma) {
  const std::string_view before = cell.substr(0, comma).substr(cell.starts_with('-') ? 1 : 0);
  return is_digits(before) && before.size() <= 3 && before[0] != '0' && cell.size() == comma + 4 &&
         is_digits(cell.substr(comma + 1));
}

// Watches that a table keeps to one decimal mark, and that it can be told which.
class DecimalMarks {
 public:
  explicit DecimalMarks(char separator) : separator_(separator) {}

  void see(int64_t line, const Cells& cells) {
    for (const std::string_view cell : cells) {
      const std::size_t comma = cell.find(',');
      if (comma != std::string_view::npos) {
        if (comma_.line == 0) comma_ = {line, cell};
        is_settled_ = is_settled_ || separator_ == ';' || !may_group_thousands(cell, comma);
      } else if (point_.line == 0 && cell.find('.') != std::string_view::npos) {
        point_ = {line, cell};
      }
    }
    const bool is_pair = separator_ == ',' && cells.size() == 2 && is_digits(cells[1]);
    only_pairs_ = only_pairs_ && is_pair;
    if (is_pair && padded_.line == 0 && cells[1].size() > 1 && cells[1][0] == '0')
      padded_ = {line, cells[1]};
  }

  void check(std::size_t header_cells) const {
    if (comma_.line != 0 && point_.line != 0) {
      refuse(
          "line {} has '{}' and line {} has '{}', so one of the marks groups thousands; save it "
          "without that",
          comma_.line, comma_.cell, point_.line, point_.cell);
    }
    if (comma_.line != 0 && !is_settled_) {
      refuse(
          "on line {}, the comma in '{}' may mark decimals or thousands; save it with decimal "
          "points and no grouping",
          comma_.line, comma_.cell);
    }
    if (only_pairs_ && point_.line == 0 && (padded_.line != 0 || header_cells == 1)) {
      refuse(
          "from line {} on, a comma may part two columns or mark the decimals of one; save it with "
          "decimal points, "
          "or with spaces between the columns",
          padded_.line != 0 ? padded_.line : first_line);
    }
  }

  int64_t first_line = 0;

 private:
  struct Sighting {
    int64_t line = 0;
    std::string_view cell;
  };
  char separator_;
  Sighting comma_, point_, padded_;
  bool is_settled_ = false;
  bool only_pairs_ = true;
};

// Checks the shape of a table, and passes on the cells of its rows.
class TableWalk {
 public:
  explicit TableWalk(std::string_view text) : lines_(text) {
    const std::optional<TableDialect> dialect = TableDialect::of(text);
    if (!dialect) refuse_wordy_table();
    dialect_ = *dialect;
    for (line_ = lines_.next(); !is_first_row(); line_ = lines_.next()) above_.push_back(*line_);
    // A sheet's table need not start in its first column.
    margin_ = std::ranges::find_if_not(cells_, &std::string_view::empty) - cells_.begin();
    columns = std::ssize(cells_) - margin_;
    for (const TableLine& line : above_) check_is_heading(line);
  }

  int64_t columns = 0;
  const std::vector<TableLine>& headings() const { return above_; }

  // take(line, column, cell, value)
  template <class Take>
  void each_cell(const Take& take) {
    DecimalMarks marks(dialect_.separator);
    marks.first_line = line_->number;
    for (; line_; line_ = lines_.next()) {
      stop_if_cancelled();
      dialect_.split(line_->text, cells_);
      check_row(marks.first_line);
      marks.see(line_->number, cells_);
      for (int64_t column = 0; column < columns; ++column) {
        const std::string_view cell = cells_[margin_ + column];
        const std::optional<double> value = read_cell(cell);
        if (!value) refuse_cell(*line_, margin_ + column, cell);
        take(line_->number, column, cell, *value);
      }
    }
    marks.check(header_cells_);
  }

 private:
  [[noreturn]] static void refuse_cell(const TableLine& line, int64_t column,
                                       std::string_view cell) {
    if (cell.empty())
      refuse("line {} has nothing in column {}; write nan for a missing value", line.number,
             column + 1);
    refuse(
        "line {} has {:.40?} in column {}, which is no plain number; mend it, or start the line "
        "with #",
        line.number, cell, column + 1);
  }

  // The last line is the likeliest to be meant as a row.
  [[noreturn]] void refuse_wordy_table() {
    std::optional<TableLine> last;
    while (const std::optional<TableLine> line = lines_.next()) last = line;
    if (!last) refuse("it has no numbers, only blank lines and comments");
    refuse(
        "no line holds numbers alone: line {} is {:.60?}; leave out columns of text, units and "
        "marks that group thousands",
        last->number, last->text);
  }

  // pandas heads a table without names with an empty cell and then 0, 1, 2.
  bool is_numbered_header() const {
    for (std::size_t i = 1; i < cells_.size(); ++i) {
      if (cells_[i] != std::to_string(i - 1)) return false;
    }
    TableLines following = lines_;
    const std::optional<TableLine> next = following.next();
    return cells_.size() > 1 && cells_[0].empty() && next &&
           !next->text.starts_with(dialect_.separator);
  }

  bool is_first_row() {
    if (!line_) refuse("it has a header and no rows");
    dialect_.split(line_->text, cells_);
    return std::ranges::all_of(
               cells_, [](std::string_view cell) { return cell.empty() || read_cell(cell); }) &&
           !is_numbered_header();
  }

  // A first row with one bad cell must not pass for a header.
  void check_is_heading(const TableLine& line) {
    Cells cells;
    dialect_.split(line.text, cells);
    header_cells_ = line.text.find(' ') == std::string_view::npos ? cells.size() : 0;
    const auto is_word = [](std::string_view cell) { return !cell.empty() && !read_cell(cell); };
    const auto word = std::ranges::find_if(cells, is_word);
    if (word == cells.end() || std::ssize(cells) != margin_ + columns) return;
    const auto is_numeric = [](std::string_view cell) {
      const std::string lower = lower_case(cell);
      return read_cell(cell) || cell.find_first_of("0123456789") == 0 || lower == "na" ||
             lower == "n/a" || lower == "#n/a" || lower == "null";
    };
    // Between blanks, a title such as "Step 3" has a number in it too.
    const auto numeric = std::ranges::count_if(cells, is_numeric);
    const bool is_title =
        dialect_.separator == ' ' && word == cells.begin() && !is_numeric(*word) && numeric == 1;
    if (numeric > 0 && !is_title) refuse_cell(line, word - cells.begin(), *word);
  }

  void check_row(int64_t first_line) const {
    const auto margin = std::span(cells_).first(std::min<std::size_t>(margin_, cells_.size()));
    if (!std::ranges::all_of(margin, &std::string_view::empty)) refuse_cell({first_line}, 0, "");
    if (std::ssize(cells_) == margin_ + columns) return;
    for (std::size_t i = 0; i < cells_.size(); ++i) {
      if (!cells_[i].empty() && !read_cell(cells_[i]))
        refuse_cell(*line_, static_cast<int64_t>(i), cells_[i]);
    }
    refuse(
        "line {} has {} numbers, and line {} has {}; give every row as many, with nan for a "
        "missing value{}",
        line_->number, std::ssize(cells_) - margin_, first_line, columns,
        dialect_.separator == ',' ? ", and use decimal points where commas part the cells" : "");
  }

  TableLines lines_;
  TableDialect dialect_;
  std::optional<TableLine> line_;
  std::vector<TableLine> above_;
  Cells cells_;
  int64_t margin_ = 0;
  std::size_t header_cells_ = 0;  // of the last heading, unless that is a title of several words
};

std::optional<Number> exactly_in(Scalar scalar, std::string_view cell, double value) {
  if (is_float(scalar)) return Number::nearest(scalar, value);
  const auto whole = read_whole_number(cell);
  return Number::exactly(scalar,
                         whole ? (whole->negative ? -1.0L : 1.0L) * whole->magnitude : value);
}

// For each column: double, unless that would round a whole number which 64 bits hold. Where one
// type holds all columns, they all get it.
std::vector<Scalar> exact_scalars(std::string_view text) {
  constexpr std::array choices{Scalar::f64, Scalar::i64, Scalar::u64};
  TableWalk walk(text);
  std::vector<unsigned> fitting(walk.columns, 0b111);
  walk.each_cell([&](int64_t, int64_t column, std::string_view cell, double value) {
    const auto whole = std::abs(value) >= 0x1p53 ? read_whole_number(cell) : std::nullopt;
    if (whole && whole->magnitude != static_cast<long double>(std::abs(value)))
      fitting[column] &= ~1U;
    if (!exactly_in(Scalar::i64, cell, value)) fitting[column] &= ~2U;
    if (!exactly_in(Scalar::u64, cell, value)) fitting[column] &= ~4U;
  });
  unsigned common = 0b111;
  for (unsigned& fits : fitting) common &= fits = fits == 0 ? 1 : fits;
  std::vector<Scalar> scalars;
  scalars.reserve(fitting.size());
  for (const unsigned fits : fitting)
    scalars.push_back(choices.at(std::countr_zero(common != 0 ? common : fits)));
  return scalars;
}

// Row after row, with the cells going round the lanes of elements of this size.
std::vector<std::byte> read_values(TableWalk& walk, std::span<const Lane> lanes,
                                   int64_t element_bytes) {
  std::vector<std::byte> bytes;
  std::size_t count = 0;
  walk.each_cell([&](int64_t line, int64_t column, std::string_view cell, double value) {
    if (count % lanes.size() == 0) bytes.resize(bytes.size() + element_bytes);
    const Lane lane = lanes[count++ % lanes.size()];
    const std::optional<Number> number = exactly_in(lane.scalar, cell, value);
    if (!number || (std::isfinite(value) && !std::isfinite(number->to_double()))) {
      refuse("line {} has {} in column {}, which is no {}; give another --type", line, cell,
             column + 1, name_of(lane.scalar));
    }
    number->store(&bytes[bytes.size() - element_bytes + lane.offset_bytes]);
  });
  if (count % lanes.size() != 0)
    refuse("it has {} numbers, and an element of that type takes {}", count, lanes.size());
  return bytes;
}

bool has_long_integer(std::string_view text) {
  constexpr int digits_of_2_to_53 = 13;  // in hex
  int run = 0;
  bool is_fraction = false;
  for (const char letter : text) {
    const bool is_digit = std::isxdigit(static_cast<unsigned char>(letter)) != 0;
    if (!is_digit) is_fraction = letter == '.';
    run = is_digit && !is_fraction ? run + 1 : 0;
    if (run >= digits_of_2_to_53) return true;
  }
  return false;
}

ArrayFile columns_as_members(TableWalk& walk, const std::vector<Scalar>& scalars) {
  std::vector<Lane> lanes;
  lanes.reserve(scalars.size());
  for (const Scalar scalar : scalars)
    lanes.push_back({scalar, static_cast<int32_t>(8 * lanes.size())});
  const int64_t row_bytes = 8 * walk.columns;
  const auto source = source_of(read_values(walk, lanes, row_bytes));
  ArrayFile file{.has_members = true,
                 .notes = {"no one type holds all its columns exactly, so each is a member"}};
  for (const Lane& lane : lanes) {
    file.arrays.push_back({std::to_string(file.arrays.size()), Type::vector(lane.scalar),
                           Layout::strided(8, Index{source->size_bytes / row_bytes},
                                           Index{row_bytes}, lane.offset_bytes),
                           source});
  }
  return file;
}

ArrayFile table_of(TableWalk& walk, const Type& type) {
  const auto source = source_of(read_values(walk, type.lanes(), type.size_bytes()));
  const int64_t count = source->size_bytes / type.size_bytes();
  const int64_t columns =
      walk.columns % type.lane_count() == 0 ? walk.columns / type.lane_count() : 1;
  const Index shape =
      columns == 1 || columns == count ? Index{count} : Index{count / columns, columns};
  return {.arrays = {
              {.type = type, .layout = Layout::dense(type.size_bytes(), shape), .source = source}}};
}

}  // namespace

bool looks_like_table(std::string_view start) {
  const bool is_cut = std::ssize(start) == sniffed_bytes;
  const std::size_t last_break = start.find_last_of(is_cut ? "\r\n\t ,;" : "\r\n");
  if (last_break == std::string_view::npos)
    return start.find_first_of("\t ,;") != std::string_view::npos && TableDialect::of(start);
  return TableDialect::of(is_cut ? start.substr(0, last_break) : start).has_value();
}

ArrayFile describe_table(const std::filesystem::path& path, const std::optional<Type>& type) {
  const InputFile input(path);
  if (input.size_bytes() > max_table_bytes) {
    refuse("it has {}, and the limit for a table is {}; save it as .npy",
           format_bytes(input.size_bytes()), format_bytes(max_table_bytes));
  }
  if (!is_text(input.start(sniffed_bytes)))
    refuse("it is not text; if it is a raw dump, give --type, --shape and --offset 0");
  const std::string text = input.start(input.size_bytes());
  TableWalk walk(text);
  const std::vector<Scalar> scalars =
      !type && has_long_integer(text) ? exact_scalars(text) : std::vector{Scalar::f64};
  const bool is_uniform = std::ranges::count(scalars, scalars.front()) == std::ssize(scalars);
  ArrayFile file = is_uniform ? table_of(walk, type.value_or(Type::vector(scalars.front())))
                              : columns_as_members(walk, scalars);
  if (const std::vector<TableLine>& headings = walk.headings(); !headings.empty()) {
    file.notes.push_back(fmt::format("the rows start after line {}, which is {:.80?}",
                                     headings.back().number, headings.back().text));
  }
  return file;
}

}  // namespace gridscope
