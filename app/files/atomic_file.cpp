#include "app/files/atomic_file.hpp"

#include <unistd.h>

#include <cerrno>
#include <cstring>
#include <fstream>

#include "gpu/core/error.hpp"

namespace gridscope {

namespace fs = std::filesystem;

void write_atomically(const fs::path& path,
                      const std::function<void(const fs::path& temporary)>& write) {
  std::error_code error;
  const fs::file_status before = fs::status(path, error);
  if (fs::exists(before) && !fs::is_regular_file(before)) {
    refuse("cannot write '{}': it is a folder or a device; give a file's name", path.string());
  }
  const fs::path target = fs::exists(before) ? fs::canonical(path) : path;
  const fs::path temporary =
      target.parent_path() / fmt::format(".gridscope-{}{}", gettid(), path.extension().string());
  if (!std::ofstream(temporary)) {
    refuse("cannot write '{}': {}; choose a folder that exists and that you may write to",
           path.string(), std::strerror(errno));
  }
  try {
    write(temporary);
    if (fs::exists(before)) fs::permissions(temporary, before.permissions(), error);
    fs::rename(temporary, target, error);
    if (error) refuse("cannot write '{}': {}", path.string(), error.message());
  } catch (...) {
    fs::remove(temporary, error);
    throw;
  }
}

void write_text_file(const std::filesystem::path& path, std::string_view text) {
  write_atomically(path, [&](const std::filesystem::path& temporary) {
    std::ofstream file(temporary);
    file << text << std::flush;
    if (!file) refuse("cannot write '{}': {}", path.string(), std::strerror(errno));
  });
}

}  // namespace gridscope
