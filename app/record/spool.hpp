// The file of a running recording. Chunks go into it as they come, compressed and once each.
#pragma once

#include <future>

#include "app/capture/capture_file.hpp"
#include "app/workspace/workspace.hpp"

namespace gridscope::record {

class Spool {
 public:
  // Its file is "OUTPUT.partial-XXXXXX" until it is saved, and is removed if it never is.
  Spool(const std::filesystem::path& output, int64_t budget_bytes);
  Spool(const Spool&) = delete;
  Spool& operator=(const Spool&) = delete;
  ~Spool();

  // Null for each chunk that there was no room for.
  std::vector<ChunkRef> keep(std::span<const std::span<const std::byte>> chunks);
  // Why it takes no more; empty while it does.
  const std::string& why_full() const { return why_full_; }

  // Once: it adds the rest of the capture, and gives the file this name. Its chunks stay readable.
  void save(Workspace workspace, const std::filesystem::path& path);

 private:
  class SpooledChunk;

  ChunkRef add(const ChunkHash& hash, std::vector<std::byte> packed);
  void start_writing();
  void finish_writing();
  void measure_room();

  std::string path_;
  int descriptor_ = -1;
  std::shared_ptr<CaptureFile> file_;
  std::map<ChunkHash, ChunkRef> known_;
  int64_t budget_bytes_;
  int64_t reserve_bytes_ = 0;  // of the disk, for the timeline
  int64_t room_bytes_ = 0;     // what size_bytes_ may grow to on this disk
  int64_t size_bytes_ = 0;
  std::string why_full_;
  std::vector<std::shared_ptr<SpooledChunk>> waiting_;
  int64_t waiting_bytes_ = 0;
  std::future<void> writing_;
};

}  // namespace gridscope::record
