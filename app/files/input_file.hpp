// A file opened for reading at any offset.
#pragma once

#include <cstdint>
#include <cstdio>
#include <filesystem>
#include <memory>
#include <span>
#include <string>

namespace gridscope {

class InputFile {
 public:
  // Refuses what is missing, unreadable, or not a regular file.
  explicit InputFile(const std::filesystem::path& path);

  int64_t size_bytes() const { return size_bytes_; }
  std::FILE* stream() const { return stream_.get(); }  // for codecs; `read` does not move it

  // Fills `into`, or refuses. Several threads may read at once.
  void read(int64_t offset_bytes, std::span<std::byte> into) const;
  // The first `most_bytes` of the file, or all of a shorter one.
  std::string start(int64_t most_bytes) const;

 private:
  std::unique_ptr<std::FILE, int (*)(std::FILE*)> stream_{nullptr, nullptr};
  int64_t size_bytes_ = 0;
};

}  // namespace gridscope
