// The file of a running recording. Chunks go into it as they come, compressed and once each, and
// the timeline from time to time, so that it opens even if the recorder is killed.
#pragma once

#include <future>

#include "app/capture/table_writer.hpp"

namespace gridscope::record {

// Whether the path is a link to a spool's file, which a recorder is still writing or was killed at.
bool is_stand_in(const std::filesystem::path& path);

class Spool {
 public:
  // Its file is "OUTPUT.partial-XXXXXX" until it is saved, and is removed if it never is.
  Spool(const std::filesystem::path& output, int64_t budget_bytes);
  Spool(const Spool&) = delete;
  Spool& operator=(const Spool&) = delete;
  ~Spool();

  // A chunk that this spool has kept, and the words in which a newer one may differ from it.
  struct Earlier {
    ChunkRef chunk;  // null for none
    ChunkWords changed;
  };
  // Null for each chunk that there was no room for. `earlier` is empty, or has one for each.
  std::vector<ChunkRef> keep(std::span<const std::span<const std::byte>> chunks,
                             std::span<const Earlier* const> earlier = {});
  // Evidence may go past the budget, by as much again or 4 GiB, whichever is more.
  void set_is_evidence(bool is_evidence) { is_evidence_ = is_evidence; }
  void keep_only_evidence() { keeps_all_ = false; }
  // Inside a stretch that the program asks for, everything is evidence.
  void set_is_in_stretch(bool is_in_stretch) { is_in_stretch_ = is_in_stretch; }
  bool keeps_all() const {
    return is_in_stretch_ ? !has_no_room_ : keeps_all_ && why_full_.empty();
  }
  bool has_room() const { return is_evidence_ ? !has_no_room_ : keeps_all(); }
  // Why it takes no more but evidence; empty unless that was forced on it.
  const std::string& why_full() const { return why_full_; }

  std::filesystem::path path() const { return path_; }
  // Starts to write the workspace, with a finding that says that the recording may have gone on.
  void checkpoint(Workspace workspace);
  // Whether so long has passed since the last that they take a small share of the time.
  bool wants_checkpoint() const;
  // The same at once. It returns the workspace's events and calls as the file gives them, or null
  // if they could not be written.
  std::shared_ptr<const Archive> archive(const Workspace& workspace);

  // Once: it adds the rest of the capture, and gives the file this name. Its chunks stay readable.
  void save(const Workspace& workspace, const std::filesystem::path& path);

 private:
  class SpooledChunk;

  ChunkRef add(const ChunkHash& hash, std::vector<std::byte> packed,
               std::shared_ptr<const SpooledChunk> base);
  void start_writing(std::optional<Workspace> workspace = {});
  void write(const std::vector<std::shared_ptr<SpooledChunk>>& chunks, const Workspace* workspace);
  bool finish_writing();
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
  bool keeps_all_ = true;
  bool is_evidence_ = false;
  bool is_in_stretch_ = false;
  bool has_no_room_ = false;  // for evidence either
  std::vector<std::shared_ptr<SpooledChunk>> waiting_;
  std::vector<std::shared_ptr<SpooledChunk>>
      unwritten_;  // by a write that failed; only the thread that writes has it
  int64_t waiting_bytes_ = 0;
  std::atomic<std::chrono::steady_clock::time_point> last_checkpoint_{};
  // The thread that writes has these two.
  TableWriter tables_;
  std::atomic<std::chrono::steady_clock::duration> checkpoint_time_{};
  std::future<void> writing_;
};

}  // namespace gridscope::record
