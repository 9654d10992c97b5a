#include "app/workspace/memory.hpp"

#include "app/workspace/overflow_file.hpp"
#include "app/workspace/resident.hpp"

namespace gridscope {
namespace {

bool is_freed(const Allocation& allocation, EventId cursor) {
  return allocation.freed_by != 0 && allocation.freed_by <= cursor;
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

// Ids recur after an undo and in another capture, so an allocation is known by its maker.
const Allocation* counterpart(const Workspace& workspace, const Allocation& allocation) {
  if (allocation.id > workspace.allocations.size()) return nullptr;
  const Allocation& found = workspace.allocation(allocation.id);
  return found.made_by == allocation.made_by ? &found : nullptr;
}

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

bool Memory::before_write(const Workspace& workspace, const Access& access) {
  data(workspace, access.allocation);
  Resident& resident = *residents_.at(access.allocation);
  // One command may write many times over, so the budget is held to here as well as at its end.
  history_.trim();
  return keep_if_they_fit(history_, resident,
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
  const auto wanted_as = [&](const Resident& resident) -> const Allocation* {
    const Allocation* target = counterpart(workspace, resident.allocation());
    return target != nullptr && (!is_freed(*target, workspace.cursor) || resident.freed) ? target
                                                                                         : nullptr;
  };
  std::vector<Move> moves;
  const auto plan = [&](Resident& resident) {
    const Allocation* target = wanted_as(resident);
    if (target == nullptr) return false;
    moves.push_back(plan_move(resident, *target, workspace.cursor, keeps, history_.budget_bytes()));
    return true;
  };
  std::vector<AllocationId> gone;
  for (const auto& [id, resident] : residents_) {
    if (!plan(*resident)) gone.push_back(id);
  }
  for (const Parked& parked : parked_) plan(*parked.resident);

  // All that could lose bytes if it were cancelled comes before anything changes.
  for (const Move& move : moves) move.resident->keep(history_, move.leaving);
  std::map<AllocationId, bool> to_park;  // whether it was freed
  for (const AllocationId id : gone) {
    Resident& resident = *residents_.at(id);
    const std::vector<Version> unkept =
        keeps ? all_only_on_device(resident) : std::vector<Version>();
    const bool was_freed = counterpart(workspace, resident.allocation()) != nullptr;
    if (was_freed && resident.size_bytes_of(unkept) <= history_.budget_bytes()) {
      resident.keep(history_, unkept);
    } else if (!unkept.empty()) {
      to_park[id] = was_freed;
    }
  }
  ++turns_;
  for (const auto [id, was_freed] : to_park) {
    parked_.push_back({std::move(residents_.at(id)), turns_, was_freed});
  }
  for (const AllocationId id : gone) residents_.erase(id);
  parked_.remove_if([&](Parked& parked) {
    const Allocation* target = wanted_as(*parked.resident);
    if (target != nullptr) residents_[target->id] = std::move(parked.resident);
    return target != nullptr;
  });
  lent_.clear();
  for (const Move& move : moves) {
    // One that history can rebuild may be dropped half way; the others must arrive.
    const bool is_expendable = !move.resident->has_unkept();
    const Interruptible scope(is_expendable ? Interruptible::watched() : nullptr);
    try {
      move.resident->arrive(device_, *move.target, move.touch_count, move.arriving);
    } catch (const Error&) {  // cancelled, or a damaged capture: the device has neither state now
      residents_.erase(move.target->id);
      throw;
    }
  }
}

void Memory::abandon(Resident& resident) {
  if (!keep_if_they_fit(history_, resident, all_only_on_device(resident))) {
    abandoned_.push_back(resident.allocation().made_by);
  }
}

void Memory::release_parked(const std::function<bool(const Allocation&)>& is_wanted) {
  const Uninterrupted after_the_command;
  parked_.remove_if([&](Parked& parked) {
    if (parked.was_freed) abandon(*parked.resident);
    return parked.was_freed || !is_wanted(parked.resident->allocation());
  });
  // A script that empties its workspace again and again must not pile them all up.
  std::map<int64_t, int64_t> bytes_by_turn;
  int64_t all_bytes = 0;
  int64_t largest_bytes = 0;
  for (const Parked& parked : parked_) {
    const int64_t size_bytes = parked.resident->allocation().size_bytes;
    all_bytes += size_bytes;
    largest_bytes = std::max(largest_bytes, bytes_by_turn[parked.turn] += size_bytes);
  }
  for (; all_bytes > 2 * largest_bytes + History::default_budget_bytes; parked_.pop_front()) {
    all_bytes -= parked_.front().resident->allocation().size_bytes;
    abandon(*parked_.front().resident);
  }
}

bool Memory::move_parked_to_disk() {
  if (parked_.empty()) return false;
  const Parked& parked = parked_.front();
  Resident& resident = *parked.resident;
  const std::vector<Version> unkept = all_only_on_device(resident);
  const auto file =
      parked.was_freed ? nullptr : OverflowFile::with_room_for(resident.size_bytes_of(unkept));
  if (file) {
    resident.read(history_, unkept, [&](const Version& version, const ChunkRef& chunk) {
      resident.allocation().touches[version.touch].contents->chunks[version.chunk] =
          file->take(*chunk);
    });
  } else {
    abandon(resident);
  }
  parked_.pop_front();
  return true;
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
