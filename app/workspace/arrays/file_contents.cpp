#include "app/workspace/arrays/file_contents.hpp"

#include <sys/stat.h>

#include "app/files/input_file.hpp"
#include "gpu/core/error.hpp"

namespace gridscope {
namespace {

class WatchedFile {
 public:
  explicit WatchedFile(const std::filesystem::path& path)
      : path_(path), file_(path), stamp_(stamp()) {}

  void read(int64_t offset_bytes, std::span<std::byte> to) const {
    if (stamp() == stamp_) file_.read(offset_bytes, to);
    if (stamp() == stamp_) return;
    refuse("'{}' has changed since it was opened, and it is read only as it is needed; `reload` it",
           path_.string());
  }

 private:
  std::array<int64_t, 3> stamp() const {
    struct stat status{};
    fstat(fileno(file_.stream()), &status);
    return {status.st_size, status.st_mtim.tv_sec, status.st_mtim.tv_nsec};
  }

  std::filesystem::path path_;
  InputFile file_;
  std::array<int64_t, 3> stamp_;
};

class PlainChunk final : public Chunk {
 public:
  PlainChunk(std::shared_ptr<const WatchedFile> file, ByteRange range)
      : file_(std::move(file)), range_(range) {}

  ChunkHash hash() const override { return hash_of(bytes()); }
  void unpack(std::span<std::byte> to) const override { file_->read(range_.begin, to); }
  std::vector<std::byte> verified() const override { return pack(bytes()); }
  bool is_lasting() const override { return true; }

 private:
  std::vector<std::byte> bytes() const {
    std::vector<std::byte> plain(range_.size());
    unpack(plain);
    return plain;
  }

  std::shared_ptr<const WatchedFile> file_;
  ByteRange range_;
};

}  // namespace

std::shared_ptr<Contents> contents_in_file(const std::filesystem::path& path, ByteRange range) {
  const auto file = std::make_shared<const WatchedFile>(path);
  auto contents = std::make_shared<Contents>();
  for (int64_t number = 0; number * chunk_bytes < range.size(); ++number) {
    const ByteRange own = range_of_chunk(number, range.size());
    contents->chunks.emplace_hint(
        contents->chunks.end(), number,
        std::make_shared<PlainChunk>(file,
                                     ByteRange{range.begin + own.begin, range.begin + own.end}));
  }
  return contents;
}

}  // namespace gridscope
