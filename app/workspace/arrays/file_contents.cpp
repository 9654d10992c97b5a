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
  PlainChunk(std::shared_ptr<const ReadAt> read, ByteRange range)
      : read_(std::move(read)), range_(range) {}

  ChunkHash hash() const override { return hash_of(bytes()); }
  void unpack(std::span<std::byte> to) const override { (*read_)(range_.begin, to); }
  std::vector<std::byte> verified() const override { return pack(bytes()); }
  bool is_lasting() const override { return true; }

 private:
  std::vector<std::byte> bytes() const {
    std::vector<std::byte> plain(range_.size());
    unpack(plain);
    return plain;
  }

  std::shared_ptr<const ReadAt> read_;
  ByteRange range_;
};

}  // namespace

std::shared_ptr<Contents> contents_on_demand(ReadAt read, int64_t size_bytes,
                                             int64_t allocation_bytes) {
  const auto shared = std::make_shared<const ReadAt>(std::move(read));
  auto contents = std::make_shared<Contents>();
  for (int64_t number = 0; number * chunk_bytes < size_bytes; ++number) {
    contents->chunks.emplace_hint(
        contents->chunks.end(), number,
        std::make_shared<PlainChunk>(shared, range_of_chunk(number, allocation_bytes)));
  }
  return contents;
}

std::shared_ptr<Contents> contents_in_file(const std::filesystem::path& path, ByteRange range) {
  const auto read = [file = std::make_shared<const WatchedFile>(path), range](
                        int64_t offset_bytes, std::span<std::byte> to) {
    file->read(range.begin + offset_bytes, to);
  };
  return contents_on_demand(read, range.size(), range.size());
}

}  // namespace gridscope
