#include "app/workspace/memory.hpp"

#include "app/workspace/resident.hpp"

namespace gridscope {
namespace {

bool is_freed(const Allocation& allocation, EventId cursor) {
  return allocation.freed_by != 0 && allocation.freed_by <= cursor;
}

// Ids recur after an undo and in another capture, so an allocation is known by its maker.
const Allocation* counterpart(const Workspace& workspace, const Allocation& allocation) {
  if (allocation.id > workspace.allocations.size()) return nullptr;
  const Allocation& found = workspace.allocation(allocation.id);
  return found.made_by == allocation.made_by ? &found : nullptr;
}

Recipe complete_recipe(const Allocation& allocation, int64_t touch_count, Resident::Change change) {
  Recipe recipe = recipe_for(allocation, touch_count, std::move(change.chunks), change.shown_count);
  if (!recipe.lost) return recipe;
  refuse(
      "history does not hold '{}' as event {} left it (from byte {}); `history --budget` makes it "
      "keep more from now on",
      allocation.made_by->name, allocation.touches[recipe.lost->touch].event->id,
      format_count(recipe.lost->chunk * chunk_bytes));
}

Recipe whole_recipe(const Allocation& allocation, EventId cursor) {
  return complete_recipe(allocation, allocation.touches_until(cursor), {{all_chunks(allocation)}});
}

std::vector<Version> all_only_on_device(const Resident& resident) {
  return resident.only_on_device(std::array{all_chunks(resident.allocation())});
}

// False, with a loss counted, if they alone are more than the budget.
bool keep_if_they_fit(History& history, Resident& resident, std::span<const Version> versions) {
  if (resident.size_bytes_of(versions) > history.budget_bytes()) {
    history.count_loss();
    return false;
  }
  resident.keep(history, versions);
  return true;
}

struct Move {
  Resident* resident;
  const Allocation* target;
  int64_t touch_count;
  std::vector<Version> leaving;
  Recipe arriving;
};

Move plan_move(Resident& resident, const Allocation& target, EventId cursor, bool keeps,
               int64_t budget_bytes) {
  Move move{&resident, &target, target.touches_until(cursor)};
  Resident::Change change = resident.change_to(target, move.touch_count);
  if (keeps) move.leaving = resident.only_on_device(change.chunks);
  move.arriving = complete_recipe(target, move.touch_count, std::move(change));
  if (const int64_t size_bytes = resident.size_bytes_of(move.leaving); size_bytes > budget_bytes) {
    refuse(
        "leaving this state means keeping {} of '{}', and history's budget is {}; raise it with "
        "`history --budget`",
        format_bytes(size_bytes), target.made_by->name, format_bytes(budget_bytes));
  }
  return move;
}

// Refuses a workspace that brings back an allocation whose contents were too large to keep.
void check_not_needed(const Workspace& workspace, const std::shared_ptr<const Event>& maker) {
  for (const Allocation& allocation : workspace.allocations) {
    if (allocation.made_by != maker || allocation.freed_by != 0) continue;
    whole_recipe(allocation, workspace.cursor);
  }
}

}  // namespace

Memory::Memory(Device& device, History& history) : device_(device), history_(history) {}
Memory::~Memory() = default;

void Memory::adopt(const Allocation& allocation, Buffer buffer) {
  residents_[allocation.id] = std::make_unique<Resident>(std::move(buffer), allocation);
}

std::byte* Memory::data(const Workspace& workspace, AllocationId id) {
  const Allocation& allocation = workspace.allocation(id);
  if (!allocation.lender.empty()) {
    const auto lent = lent_.find(id);
    if (lent == lent_.end() || std::ssize(lent->second) < allocation.size_bytes) {
      refuse("'{}' has no memory at event {}", allocation.made_by->name, workspace.cursor);
    }
    return lent->second.data();
  }
  if (const auto found = residents_.find(id); found != residents_.end()) {
    return found->second->data();
  }
  const Recipe recipe = whole_recipe(allocation, workspace.cursor);
  auto resident = std::make_unique<Resident>(device_.allocate(allocation.size_bytes), allocation);
  resident->freed = is_freed(allocation, workspace.cursor);
  resident->arrive(device_, allocation, allocation.touches_until(workspace.cursor), recipe);
  return residents_.emplace(id, std::move(resident)).first->second->data();
}

void Memory::before_write(const Workspace& workspace, const Access& access) {
  data(workspace, access.allocation);
  Resident& resident = *residents_.at(access.allocation);
  // One command may write many times over, so the budget is held to here as well as at its end.
  history_.trim();
  keep_if_they_fit(history_, resident,
                   resident.only_on_device(std::array{chunks_of(access.footprint)}));
}

void Memory::after_write(const Workspace& workspace, AllocationId id) {
  const auto found = residents_.find(id);
  if (found != residents_.end()) found->second->advance(workspace.allocation(id));
}

void Memory::follow(const Workspace& workspace, Leaving leaving) {
  std::erase_if(abandoned_, [](const auto& maker) { return maker.expired(); });
  for (const auto& maker : abandoned_) check_not_needed(workspace, maker.lock());

  const bool keeps = leaving == Leaving::keep;
  std::vector<Move> moves;
  std::vector<AllocationId> gone;
  for (const auto& [id, resident] : residents_) {
    const Allocation* target = counterpart(workspace, resident->allocation());
    if (target == nullptr || (is_freed(*target, workspace.cursor) && !resident->freed)) {
      gone.push_back(id);
    } else {
      moves.push_back(
          plan_move(*resident, *target, workspace.cursor, keeps, history_.budget_bytes()));
    }
  }
  // All that can be cancelled comes before anything changes.
  for (const Move& move : moves) move.resident->keep(history_, move.leaving);
  for (const AllocationId id : gone) {
    Resident& resident = *residents_.at(id);
    if (keeps && !keep_if_they_fit(history_, resident, all_only_on_device(resident))) {
      abandoned_.push_back(resident.allocation().made_by);
    }
  }
  for (const Move& move : moves) {
    try {
      move.resident->arrive(device_, *move.target, move.touch_count, move.arriving);
    } catch (const Error&) {  // a damaged capture: what is on the device is now neither state
      residents_.erase(move.target->id);
      throw;
    }
  }
  for (const AllocationId id : gone) residents_.erase(id);
  lent_.clear();
}

void Memory::read_unkept(const Allocation& allocation,
                         const std::function<void(int64_t, int64_t, ChunkRef)>& take) {
  const auto found = residents_.find(allocation.id);
  if (found == residents_.end()) return;
  const Resident& resident = *found->second;
  resident.read(history_, all_only_on_device(resident),
                [&](const Version& version, ChunkRef chunk) {
                  take(version.touch, version.chunk, std::move(chunk));
                });
}

}  // namespace gridscope
