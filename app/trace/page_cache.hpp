// Decides which pages of memory stay on the device: those in use, and the newest within a budget.
#pragma once

#include "app/trace/resident.hpp"

namespace gridscope {

// It counts only memory that was brought in on demand. What commands allocate is theirs.
class PageCache {
 public:
  // `drop` ends a resident that is a single page.
  PageCache(Device& device, std::function<void(Resident&)> drop);

  int64_t used_bytes() const { return used_bytes_; }
  int64_t budget_bytes() const { return budget_bytes_; }
  void set_budget(int64_t budget_bytes) { budget_bytes_ = budget_bytes; }

  // A page stays at least until the next task begins, or if it is only for a piece, the next piece.
  enum class Hold { task, piece };
  void begin_task() { task_ = ++turn_; }
  void begin_piece() { piece_ = ++turn_; }

  void add_whole(Resident& resident);
  // Gives the chunks memory. The budget yields to what is in use, as far as the device has room.
  void hold(Resident& resident, std::span<const ChunkRun> chunks, Hold hold);
  void forget(Resident& resident);

  // Releases the oldest pages that nobody holds, until so much is used. False if there were none.
  bool shrink_to(int64_t used_bytes);

 private:
  struct Held {
    int64_t by_task = 0;  // turns
    int64_t by_piece = 0;
  };

  Device& device_;
  std::function<void(Resident&)> drop_;
  std::map<Resident*, std::map<int64_t, Held>> pages_;
  int64_t used_bytes_ = 0;
  int64_t budget_bytes_;
  int64_t turn_ = 1;
  int64_t task_ = 1;
  int64_t piece_ = 1;
};

}  // namespace gridscope
