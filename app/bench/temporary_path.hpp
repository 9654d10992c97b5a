// A file or folder that lasts for one benchmark.
#pragma once

#include <fmt/format.h>
#include <unistd.h>

#include <filesystem>

namespace gridscope {

struct TemporaryPath {
  std::filesystem::path path;

  explicit TemporaryPath(std::string_view ending)
      : path(std::filesystem::temp_directory_path() /
             fmt::format("gridscope-bench-{}{}", getpid(), ending)) {}
  ~TemporaryPath() {
    std::error_code ignored;
    std::filesystem::remove_all(path, ignored);
  }
};

}  // namespace gridscope
