#include "app/record/spool.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <cstring>

#include "gpu/core/error.hpp"
#include "gpu/core/text.hpp"
#include "gpu/device/parallel.hpp"

namespace gridscope::record {

struct Spool::File {
  explicit File(const std::filesystem::path& where) : folder(where) {
    std::string name = folder / ".gridscope-XXXXXX";
    descriptor = mkostemp(name.data(), O_CLOEXEC);
    if (descriptor < 0) {
      refuse("cannot write in '{}': {}; choose a folder that exists and that you may write to",
             folder.string(), std::strerror(errno));
    }
    unlink(name.c_str());
  }
  File(const File&) = delete;
  File& operator=(const File&) = delete;
  ~File() { close(descriptor); }

  std::filesystem::path folder;
  int descriptor;
};

class Spool::SpooledChunk final : public Chunk {
 public:
  SpooledChunk(const ChunkHash& hash, std::shared_ptr<File> file, ByteRange range)
      : Chunk(hash), file_(std::move(file)), range_(range) {}

  std::vector<std::byte> packed() const override {
    std::vector<std::byte> bytes(range_.size());
    if (pread(file_->descriptor, bytes.data(), bytes.size(), range_.begin) != range_.size()) {
      refuse("cannot read the recording's contents back from '{}'", file_->folder.string());
    }
    return bytes;
  }

 private:
  std::shared_ptr<File> file_;
  ByteRange range_;
};

Spool::Spool(const std::filesystem::path& folder, int64_t budget_bytes)
    : file_(std::make_shared<File>(folder)), budget_bytes_(budget_bytes) {}

ChunkRef Spool::append(const ChunkHash& hash, std::span<const std::byte> packed) {
  const ByteRange range{size_bytes_, size_bytes_ + std::ssize(packed)};
  if (!why_full_.empty()) return nullptr;
  if (range.end > budget_bytes_) {
    why_full_ = fmt::format("the contents reached the budget of {}; raise it with --budget",
                            format_bytes(budget_bytes_));
    return nullptr;
  }
  errno = ENOSPC;  // a short write sets none
  if (pwrite(file_->descriptor, packed.data(), packed.size(), range.begin) != range.size()) {
    why_full_ =
        fmt::format("writing in '{}' failed: {}", file_->folder.string(), std::strerror(errno));
    return nullptr;
  }
  size_bytes_ = range.end;
  return std::make_shared<SpooledChunk>(hash, file_, range);
}

std::vector<ChunkRef> Spool::keep(std::span<const std::span<const std::byte>> chunks) {
  std::vector<ChunkHash> hashes(chunks.size());
  std::vector<std::vector<std::byte>> packed(chunks.size());
  parallel_for(std::ssize(chunks), 1, [&](int64_t begin, int64_t end) {
    for (int64_t i = begin; i < end; ++i) {
      hashes[i] = hash_of(chunks[i]);
      if (why_full_.empty() && !known_.contains(hashes[i])) packed[i] = pack(chunks[i]);
    }
  });
  std::vector<ChunkRef> kept;
  kept.reserve(chunks.size());
  for (std::size_t i = 0; i < chunks.size(); ++i) {
    const auto [entry, is_new] = known_.try_emplace(hashes[i]);
    if (is_new) entry->second = append(hashes[i], packed[i]);
    kept.push_back(entry->second);
  }
  return kept;
}

}  // namespace gridscope::record
