// Keeps the chunks of a running recording on disk, compressed and once each.
#pragma once

#include <filesystem>
#include <map>

#include "app/workspace/chunk.hpp"

namespace gridscope::record {

class Spool {
 public:
  // Its file has no name, so nothing is left behind however the recording ends.
  Spool(const std::filesystem::path& folder, int64_t budget_bytes);

  // Null for each chunk that there was no room for.
  std::vector<ChunkRef> keep(std::span<const std::span<const std::byte>> chunks);
  // Why it takes no more; empty while it does.
  const std::string& why_full() const { return why_full_; }

 private:
  struct File;
  class SpooledChunk;

  ChunkRef append(const ChunkHash& hash, std::span<const std::byte> packed);

  std::shared_ptr<File> file_;
  std::map<ChunkHash, ChunkRef> known_;
  int64_t budget_bytes_;
  int64_t size_bytes_ = 0;
  std::string why_full_;
};

}  // namespace gridscope::record
