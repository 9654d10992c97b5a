#include "app/analysis/source_lines.hpp"

#include <filesystem>
#include <fstream>

namespace gridscope {

std::vector<std::string> read_source_lines(const std::string& path) {
  constexpr std::size_t most_line_bytes = 400;
  std::error_code not_ordinary;  // then the size is the largest there is
  if (std::filesystem::file_size(path, not_ordinary) > 16 << 20) return {};
  std::vector<std::string> lines;
  std::ifstream file(path);
  for (std::string line; std::getline(file, line);)
    lines.push_back(line.substr(0, std::min(line.find('\r'), most_line_bytes)));
  return lines;
}

}  // namespace gridscope
