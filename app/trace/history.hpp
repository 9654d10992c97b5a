// The one store of earlier contents, within a budget. Undo, seek, stepping back and captures use
// it.
#pragma once

#include <atomic>
#include <deque>
#include <functional>
#include <map>

#include "app/trace/chunk.hpp"
#include "gpu/core/progress.hpp"
#include "gpu/device/device.hpp"

namespace gridscope {

// Bytes as they once were. Whoever needs them holds this; History may empty it to stay in budget.
struct Contents {
  std::map<int64_t, ChunkRef> chunks;  // by chunk number
  std::shared_ptr<const Buffer> copy;  // a snapshot that is still on the device

  bool empty() const { return chunks.empty() && !copy; }
};

// Used on the worker's thread only.
class History {
 public:
  static constexpr int64_t default_budget_bytes = int64_t{512} << 20;

  History(Device& device, Progress& progress);

  // Chunks are on the host, compressed, and stored once however often they occur.
  int64_t used_bytes() const { return ledger_->host_bytes; }
  int64_t budget_bytes() const { return budget_bytes_; }
  // Snapshots stay on the device, since a copy there is a hundred times faster than a download.
  int64_t snapshot_bytes() const { return ledger_->device_bytes; }
  int64_t snapshot_budget_bytes() const { return snapshot_budget_bytes_; }
  void set_budgets(int64_t budget_bytes, int64_t snapshot_budget_bytes);
  // How many contents were dropped or never kept for want of budget.
  int64_t losses() const { return losses_; }
  void count_loss() { ++losses_; }

  // Copies device memory, first dropping the oldest snapshots to make room. The result is empty if
  // it is larger than the budget or the device is full.
  std::shared_ptr<Contents> snapshot(const void* data, int64_t size_bytes);
  // Copies a snapshot, from here or from a capture, back. Refuses one that was dropped.
  void restore(const Contents& contents, void* to, int64_t size_bytes);

  // Snapshots of memory that `owner` holds and that nobody will write again. They cost no copy and
  // count against no budget, but only those of the last two owners are kept.
  std::vector<std::shared_ptr<Contents>> park(const std::shared_ptr<const void>& owner,
                                              std::span<const std::span<std::byte>> parts);
  // Moves the oldest owner's to the disk, to make room on the device. False if there are none.
  bool move_parked_to_disk();

  // Reads these chunks of device memory and passes each to `take`, in order.
  void read_chunks(const std::byte* data, int64_t size_bytes, std::span<const int64_t> numbers,
                   const std::function<void(int64_t position, ChunkRef)>& take);
  void keep(const std::shared_ptr<Contents>& contents, int64_t number, ChunkRef chunk);
  // Drops the oldest contents until both budgets hold.
  void trim();

 private:
  // Chunks and snapshots may die on any thread.
  struct Ledger {
    std::atomic<int64_t> host_bytes = 0;
    std::atomic<int64_t> device_bytes = 0;
  };
  class HostChunk;
  using Queue = std::deque<std::weak_ptr<Contents>>;

  std::vector<ChunkRef> intern(std::span<const std::span<const std::byte>> parts);
  void drop_oldest(Queue& queue, const std::atomic<int64_t>& used_bytes, int64_t allowed_bytes);

  Device& device_;
  Progress& progress_;
  std::shared_ptr<Ledger> ledger_ = std::make_shared<Ledger>();
  int64_t budget_bytes_ = default_budget_bytes;
  int64_t snapshot_budget_bytes_;
  int64_t losses_ = 0;
  std::map<ChunkHash, std::weak_ptr<const Chunk>> known_;
  std::size_t known_after_sweep_ = 0;
  Queue kept_;  // oldest first
  Queue snapshots_;
  std::deque<Queue> parked_;  // by owner
};

}  // namespace gridscope
