#include "app/files/input_file.hpp"

#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstring>

#include "gpu/core/error.hpp"
#include "gpu/core/progress.hpp"
#include "gpu/core/text.hpp"

namespace gridscope {

InputFile::InputFile(const std::filesystem::path& path) {
  std::error_code error;
  const std::filesystem::file_status status = std::filesystem::status(path, error);
  if (error) refuse("{}; check the path", error.message());
  // Opening a pipe would wait for ever.
  if (!is_regular_file(status)) refuse("it is a folder, a pipe or a device; give a file");
  stream_ = {std::fopen(path.c_str(), "rbe"), std::fclose};
  if (!stream_) refuse("{}; check its permissions", std::strerror(errno));
  size_bytes_ = static_cast<int64_t>(file_size(path));
}

void InputFile::read(int64_t offset_bytes, std::span<std::byte> into) const {
  while (!into.empty()) {
    const ssize_t got = pread(fileno(stream()), into.data(), into.size(), offset_bytes);
    if (got < 0) refuse("reading failed: {}", std::strerror(errno));
    if (got == 0) {
      refuse("it is truncated: it ends at byte {}, where more must follow; write it again",
             format_count(offset_bytes));
    }
    offset_bytes += got;
    into = into.subspan(got);
  }
}

std::string InputFile::start(int64_t most_bytes) const {
  std::string text(std::min(most_bytes, size_bytes_), '\0');
  constexpr std::size_t piece_bytes = 64 << 20;
  for (std::size_t at = 0; at < text.size(); at += piece_bytes) {
    stop_if_cancelled();
    read(static_cast<int64_t>(at), std::as_writable_bytes(std::span(text).subspan(
                                       at, std::min(piece_bytes, text.size() - at))));
  }
  return text;
}

}  // namespace gridscope
