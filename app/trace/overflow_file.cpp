#include "app/trace/overflow_file.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <cstring>
#include <filesystem>

#include "gpu/core/error.hpp"

namespace gridscope {

class OverflowFile::Stored final : public PackedChunk {
 public:
  Stored(const ChunkHash& hash, std::shared_ptr<OverflowFile> file, ByteRange place)
      : PackedChunk(hash, Home::history), file_(std::move(file)), place_(place) {}

  std::vector<std::byte> packed() const override {
    std::vector<std::byte> bytes(place_.size());
    if (pread(file_->descriptor_, bytes.data(), bytes.size(), place_.begin) != place_.size()) {
      refuse("reading history back from the disk failed: {}", std::strerror(errno));
    }
    return bytes;
  }

 private:
  std::shared_ptr<OverflowFile> file_;
  ByteRange place_;
};

std::shared_ptr<OverflowFile> OverflowFile::with_room_for(int64_t size_bytes) {
  const char* chosen = std::getenv("TMPDIR");
  const std::filesystem::path folder = chosen != nullptr ? chosen : "/var/tmp";
  std::error_code error;
  const std::filesystem::space_info disk = space(folder, error);
  if (error || std::cmp_less(disk.available / 2, size_bytes)) return nullptr;
  std::string path = folder / "gridscope-XXXXXX";
  const int descriptor = mkostemp(path.data(), O_CLOEXEC);
  if (descriptor < 0) return nullptr;
  unlink(path.c_str());
  return std::make_shared<OverflowFile>(descriptor);
}

OverflowFile::~OverflowFile() { close(descriptor_); }

ChunkRef OverflowFile::take(const Chunk& chunk) {
  const std::vector<std::byte> bytes = chunk.verified();
  const ByteRange place{size_bytes_, size_bytes_ + std::ssize(bytes)};
  if (pwrite(descriptor_, bytes.data(), bytes.size(), place.begin) != place.size()) {
    refuse("the disk filled up while it took what Undo needs; make room, or set TMPDIR");
  }
  size_bytes_ = place.end;
  return std::make_shared<Stored>(chunk.hash(), shared_from_this(), place);
}

}  // namespace gridscope
