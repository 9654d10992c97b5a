// Keeps the device's bytes equal to what a workspace says they are at its cursor.
#pragma once

#include <list>

#include "app/workspace/history.hpp"
#include "app/workspace/workspace.hpp"

namespace gridscope {

class Resident;

// The same allocation in another workspace; null if that lacks it.
const Allocation* counterpart(const Workspace& workspace, const Allocation& allocation);

// A version of a chunk goes into history only when it is about to leave the device, so data that
// is opened and looked at costs no history at all.
class Memory {
 public:
  Memory(Device& device, History& history);
  ~Memory();

  // Takes over the bytes of a new allocation.
  void adopt(const Allocation& allocation, Buffer buffer);
  // Says where a lent allocation lies now. follow() forgets it, so a lender repeats it after that.
  void lend(AllocationId id, std::span<std::byte> bytes) { lent_[id] = bytes; }
  // Brings the allocation onto the device if it is not there.
  std::byte* data(const Workspace& workspace, AllocationId id);

  // These bracket work that writes: the workspace lacks its events before, and has them after.
  // before_write is false if history cannot keep what will be overwritten.
  bool before_write(const Workspace& workspace, const Access& access);
  void after_write(const Workspace& workspace, AllocationId id);

  // Rewrites and frees what differs in another workspace, or at another cursor. Refuses, having
  // changed nothing, if history lacks what that needs. Only a failed command's state is discarded.
  enum class Leaving { keep, discard };
  void follow(const Workspace& workspace, Leaving leaving = Leaving::keep);

  // What leaves with a replaced workspace is parked: it stays on the device for as long as Undo can
  // bring it back. So does a large allocation that is freed, until the command ends, in case that
  // fails. This ends a command; `is_wanted` says whether any step of undo has the allocation.
  void release_parked(const std::function<bool(const Allocation&)>& is_wanted);
  // Moves the oldest parked allocation to the disk, to make room. False if there is none.
  bool move_parked_to_disk();

  // Passes on the chunks that only the device holds, with the position of their last write.
  void read_unkept(const Allocation& allocation,
                   const std::function<void(int64_t touch, int64_t number, ChunkRef)>& take);

 private:
  struct Parked {
    std::unique_ptr<Resident> resident;
    int64_t turn = 0;  // the same for all that left together
    bool was_freed = false;
  };

  void abandon(Resident& resident);

  Device& device_;
  History& history_;
  std::map<AllocationId, std::unique_ptr<Resident>> residents_;
  std::map<AllocationId, std::span<std::byte>> lent_;
  std::list<Parked> parked_;  // oldest first
  int64_t turns_ = 0;
  // The makers of allocations that left the device with contents too large to keep.
  std::vector<std::weak_ptr<const Event>> abandoned_;
};

}  // namespace gridscope
