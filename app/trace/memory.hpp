// Gives the bytes that a trace says there are at its cursor, on the device, and only those asked
// for.
#pragma once

#include <list>

#include "app/trace/page_cache.hpp"
#include "app/trace/trace.hpp"

namespace gridscope {

// The same allocation in another trace; null if that lacks it.
const Allocation* counterpart(const Trace& trace, const Allocation& allocation);

// A version of a chunk goes into history only when it is about to leave the device, so data that
// is opened and looked at costs no history at all.
class Memory {
 public:
  Memory(Device& device, History& history);

  PageCache& pages() { return pages_; }

  // Takes over the bytes of a new allocation.
  void adopt(const Allocation& allocation, Buffer buffer);
  // Says where a subject's own allocation lies now. follow() forgets it, so the subject repeats it.
  void lend(AllocationId id, std::span<std::byte> bytes) { lent_[id] = bytes; }
  // follow() forgets these, so whoever goes to another event and back keeps them.
  using Loans = std::map<AllocationId, std::span<std::byte>>;
  Loans& loans() { return lent_; }
  // The allocation's address, with these of its bytes present. Others must not be touched.
  std::byte* bring(const Trace& trace, AllocationId id, std::span<const ByteRange> ranges,
                   PageCache::Hold hold = PageCache::Hold::task);

  // Of an allocation that has an address: whether its memory comes page by page.
  bool is_paged(AllocationId id) const {
    return residents_.contains(id) && residents_.at(id)->is_paged();
  }
  bool holds_whole(AllocationId id) const { return residents_.contains(id) && !is_paged(id); }

  // These bracket work that writes: the trace lacks its events before, and has them after.
  // before_write is false if history cannot keep what will be overwritten.
  bool before_write(const Trace& trace, const Access& access);
  void after_write(const Trace& trace, AllocationId id);

  // Aims at another trace, or at another cursor, and frees what that lacks. Refuses, having changed
  // nothing, if history lacks what that needs. Only a failed command's state is discarded.
  enum class Leaving { keep, discard };
  void follow(const Trace& trace, Leaving leaving = Leaving::keep);
  // The same where nothing differs but that these were freed.
  void follow_frees(const Trace& trace, std::span<const AllocationId> freed);

  // What leaves with a replaced workspace is parked: it stays on the device for as long as Undo can
  // bring it back. So does a large allocation that is freed, until the command ends, in case that
  // fails. This ends a command; `is_wanted` says whether any step of undo has the allocation.
  void release_parked(const std::function<bool(const Allocation&)>& is_wanted);
  // Moves the oldest parked allocation to the disk, to make room. False if there is none.
  bool move_parked_to_disk();

  // Passes on the chunks that only the device holds.
  void read_unkept(const std::function<void(const Version&, ChunkRef)>& take);

 private:
  using Held = std::shared_ptr<Resident>;  // it leaves the page cache when it goes
  struct Parked {
    Held resident;
    int64_t turn = 0;  // the same for all that left together
    bool was_freed = false;
  };

  template <class... Arguments>
  Held make_resident(Arguments&&... arguments);
  void bring(Resident& resident, std::span<const ChunkRun> chunks, PageCache::Hold hold);
  void let_go(const Trace& trace, std::span<const AllocationId> gone, Leaving leaving);
  void abandon(Resident& resident);

  Device& device_;
  History& history_;
  PageCache pages_;
  std::map<AllocationId, Held> residents_;
  Loans lent_;
  std::list<Parked> parked_;  // oldest first
  int64_t turns_ = 0;
  // The makers of allocations that left the device with contents too large to keep.
  std::vector<std::pair<AllocationId, std::weak_ptr<const Event>>> abandoned_;
};

}  // namespace gridscope
