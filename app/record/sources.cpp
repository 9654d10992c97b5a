#include "app/record/sources.hpp"

#include <regex>

#include "app/analysis/origins.hpp"
#include "app/analysis/source_lines.hpp"

namespace gridscope::record {

const std::vector<std::string>& Sources::lines_of(const std::string& file) {
  const auto [entry, is_new] = files_.try_emplace(file);
  if (is_new && is_users_file(file)) entry->second = read_source_lines(file);
  return entry->second;
}

void Sources::keep(const SourcePlace& place) {
  constexpr int64_t around = 3;
  if (place.file.empty()) return;
  const std::vector<std::string>& lines = lines_of(place.file);
  const int64_t first = std::max<int64_t>(place.line - around, 1);
  const int64_t last = std::min(place.line + around, std::ssize(lines));
  if (first > last) return;
  if (const auto& all = recording_.sources; all && all->contains(place.file)) {
    const Excerpt& kept = all->at(place.file);
    if (kept.contains(first) && kept.contains(last) && kept.contains(place.line)) return;
  }
  Excerpt& kept = unshare(recording_.sources)[place.file];
  for (int64_t number = first; number <= last; ++number) kept[number] = lines[number - 1];
}

std::string Sources::variable_at(const SourcePlace& place) {
  const auto [entry, is_new] = variables_.try_emplace(place);
  const std::vector<std::string>& lines = lines_of(place.file);
  if (is_new && place.line >= 1 && place.line <= std::ssize(lines))
    entry->second = variable_in(lines[place.line - 1]);
  return entry->second;
}

std::string variable_in(const std::string& line) {
  static const std::array patterns{
      std::regex(
          R"(\bcu\w*(?:Malloc|Alloc|ArrayCreate)\w*\s*\([^&,]*&\s*\(?\s*(\w(?:[\w.\[\]]|->)*))"),
      std::regex(R"(^\s*(?:[\w:<>,]+[\s*&]+)*?([A-Za-z_][\w.]*)\s*(?::[^=:]+)?=[^=])"),
      std::regex(R"(vector\s*<.*>\s+(\w+)\s*[({])")};
  // Of several statements, any may be meant.
  if (line.size() > 300 || std::ranges::count(line, ';') > 1) return "";
  std::smatch match;
  for (const std::regex& pattern : patterns) {
    if (std::regex_search(line, match, pattern)) return match[1];
  }
  return "";
}

}  // namespace gridscope::record
