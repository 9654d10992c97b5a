#include "gpu/core/text.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <limits>
#include <numeric>
#include <ranges>

#include "gpu/core/error.hpp"

namespace gridscope {
namespace {

std::size_t edit_distance(std::string_view a, std::string_view b) {
  std::vector<std::size_t> row(b.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char letter : a) {
    std::size_t diagonal = row[0]++;
    for (std::size_t j = 1; j <= b.size(); ++j) {
      const std::size_t replaced = diagonal + (letter == b[j - 1] ? 0 : 1);
      diagonal = row[j];
      row[j] = std::min({replaced, row[j] + 1, row[j - 1] + 1});
    }
  }
  return row.back();
}

}  // namespace

std::string format_count(int64_t count) { return fmt::format("{}", fmt::group_digits(count)); }

std::string format_bytes(int64_t bytes) {
  if (bytes < 1024) return fmt::format("{} B", bytes);
  constexpr std::array units{"KiB", "MiB", "GiB", "TiB", "PiB", "EiB"};
  double value = static_cast<double>(bytes) / 1024;
  std::size_t unit = 0;
  for (; value >= 1024; ++unit) value /= 1024;
  return fmt::format("{:.{}f} {}", value, value < 10 ? 2 : value < 100 ? 1 : 0, units.at(unit));
}

std::string format_hex(std::span<const std::byte> bytes, std::string_view separator) {
  const std::span values(reinterpret_cast<const uint8_t*>(bytes.data()), bytes.size());
  return fmt::format("{:02x}", fmt::join(values, separator));
}

std::string lower_case(std::string_view text) {
  std::string lower(text);
  for (char& letter : lower) letter = std::tolower(static_cast<unsigned char>(letter));
  return lower;
}

std::vector<std::string> split(std::string_view text, char separator) {
  std::vector<std::string> parts;
  for (const auto part : std::views::split(text, separator)) {
    parts.emplace_back(part.begin(), part.end());
  }
  return parts;
}

std::optional<WholeNumber> read_whole_number(std::string_view text) {
  WholeNumber number{.negative = text.starts_with('-')};
  if (number.negative || text.starts_with('+')) text.remove_prefix(1);
  const bool hex = text.starts_with("0x") || text.starts_with("0X");
  if (hex) text.remove_prefix(2);
  const auto [end, error] =
      std::from_chars(text.begin(), text.end(), number.magnitude, hex ? 16 : 10);
  if (error != std::errc{} || end != text.end()) return std::nullopt;
  return number;
}

int64_t parse_integer(std::string_view text, std::string_view what) {
  const auto number = read_whole_number(text);
  constexpr uint64_t highest = std::numeric_limits<int64_t>::max();
  if (!number || number->magnitude > highest) {
    refuse("{} must be a whole number of at most 63 bits, such as 512 or 0x200, not '{}'", what,
           text);
  }
  return static_cast<int64_t>(number->bits());
}

double parse_real(std::string_view text, std::string_view what) {
  const std::string copy(text);
  char* end = nullptr;
  const double value = std::strtod(copy.c_str(), &end);
  if (copy.empty() || end != copy.c_str() + copy.size()) {
    refuse("{} must be a number such as 0.5 or 1e-4, not '{}'", what, text);
  }
  return value;
}

std::string suggest(std::string_view given, std::span<const std::string> candidates) {
  constexpr std::size_t longest_name = 256;
  if (given.size() > longest_name) return "";
  const std::string lower = lower_case(given);
  std::size_t best = std::min<std::size_t>(given.size() / 3 + 2, 4);
  std::string hint;
  for (const std::string& candidate : candidates) {
    const std::size_t distance = edit_distance(lower, lower_case(candidate));
    if (distance >= best) continue;
    best = distance;
    hint = fmt::format("; did you mean '{}'?", candidate);
  }
  return hint;
}

std::size_t parse_choice(std::string_view text, std::span<const char* const> names,
                         std::string_view what) {
  const auto found = std::ranges::find(names, lower_case(text), lower_case);
  if (found == names.end()) {
    refuse("{} must be one of {}, not '{}'", what, fmt::join(names, ", "), text);
  }
  return found - names.begin();
}

}  // namespace gridscope
