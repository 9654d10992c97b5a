#include "app/commands/language/script.hpp"

#include <cstring>
#include <fstream>

#include "gpu/core/error.hpp"
#include "gpu/core/text.hpp"

namespace gridscope {

Script::Script(const std::filesystem::path& path)
    : file_(std::make_unique<std::ifstream>(path, std::ios::binary)),
      stream_(file_.get()),
      name_(path.string()),
      folder_(path.parent_path()) {
  if (!*file_) refuse("cannot read the script '{}': {}", name_, std::strerror(errno));
  if (std::filesystem::is_directory(path)) refuse("'{}' is a folder, not a script", name_);
}

std::optional<std::string> Script::next_line() {
  if (stream_->peek() == EOF) return std::nullopt;
  ++line_number_;
  std::string line;
  for (char letter = 0; stream_->get(letter) && letter != '\n';) {
    if (letter == '\0' || line.size() == max_line_bytes) {
      stream_->setstate(std::ios::failbit);
      if (letter != '\0') refuse("a line may hold up to {}", format_bytes(max_line_bytes));
      refuse("this is a binary or UTF-16 file, since it has a zero byte; save scripts as UTF-8");
    }
    line += letter;
  }
  constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";
  if (line.starts_with(byte_order_mark)) line.erase(0, byte_order_mark.size());
  if (line.ends_with('\r')) line.pop_back();
  if (line.find('\r') < line.find_last_not_of('\r')) {
    refuse("the line has a carriage return inside it; save scripts with LF or CRLF line ends");
  }
  return line;
}

}  // namespace gridscope
