#include "app/trace/memory.hpp"

#include "app/trace/overflow_file.hpp"

namespace gridscope {
namespace {

bool is_freed(const Allocation& allocation, EventId cursor) {
  return allocation.freed_by != 0 && allocation.freed_by <= cursor;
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

// What the resident is in the trace; null if it has no place on the device there.
const Allocation* wanted_as(const Trace& trace, const Resident& resident) {
  const Allocation* target = counterpart(trace, resident.allocation());
  return target != nullptr && (!is_freed(*target, trace.cursor) || resident.freed) ? target
                                                                                   : nullptr;
}

struct Move {
  Resident* resident;
  const Allocation* target;
  int64_t count;
  std::vector<ChunkRun> changes;
  std::vector<Version> leaving;
};

Move plan_move(Resident& resident, const Allocation& target, EventId cursor, bool keeps,
               const History& history) {
  Move move{&resident, &target, target.accesses.count_until(cursor)};
  move.changes = resident.changes_for(target, move.count);
  if (move.changes.empty()) return move;
  if (keeps) move.leaving = resident.only_on_device(move.changes);
  if (history.losses() != 0 || !keeps) resident.check_reachable(target, move.count, move.changes);
  if (const int64_t size_bytes = resident.size_bytes_of(move.leaving);
      size_bytes > history.budget_bytes()) {
    refuse(
        "leaving this state means keeping {} of '{}', and history's budget is {}; raise it with "
        "`history --budget`",
        format_bytes(size_bytes), target.made_by->name, format_bytes(history.budget_bytes()));
  }
  return move;
}

// Refuses a trace that brings back an allocation whose contents were too large to keep.
void check_not_needed(const Trace& trace, AllocationId id, const EventRef& maker) {
  if (id > trace.allocations.size()) return;
  const Allocation& allocation = trace.allocation(id);
  if (allocation.made_by != maker || allocation.freed_by != 0) return;
  recipe_for(allocation, allocation.accesses.count_until(trace.cursor),
             ChunkMap(std::array{all_chunks(allocation)}));
}

}  // namespace

// Ids recur after an undo and in another capture, so an allocation is known by its maker.
const Allocation* counterpart(const Trace& trace, const Allocation& allocation) {
  if (allocation.id > trace.allocations.size()) return nullptr;
  const Allocation& found = trace.allocation(allocation.id);
  return found.made_by == allocation.made_by ? &found : nullptr;
}

Memory::Memory(Device& device, History& history)
    : device_(device), history_(history), pages_(device, [this](Resident& resident) {
        residents_.erase(AllocationId{resident.allocation().id});
      }) {}

template <class... Arguments>
Memory::Held Memory::make_resident(Arguments&&... arguments) {
  return {new Resident(std::forward<Arguments>(arguments)...), [this](Resident* resident) {
            pages_.forget(*resident);
            delete resident;
          }};
}

void Memory::adopt(const Allocation& allocation, Buffer buffer) {
  residents_[allocation.id] = make_resident(std::move(buffer), allocation);
}

void Memory::bring(Resident& resident, std::span<const ChunkRun> chunks, PageCache::Hold hold) {
  pages_.hold(resident, chunks, hold);
  resident.bring(device_, chunks);
}

std::byte* Memory::bring(const Trace& trace, AllocationId id, std::span<const ByteRange> ranges,
                         PageCache::Hold hold) {
  const Allocation& allocation = trace.allocation(id);
  if (!allocation.owner.empty()) {
    const auto lent = lent_.find(id);
    if (lent == lent_.end() || std::ssize(lent->second) < allocation.size_bytes) {
      refuse("'{}' has no memory at event {}", allocation.made_by->name, trace.cursor);
    }
    return lent->second.data();
  }
  if (!residents_.contains(id)) {
    Held made = make_resident(device_, allocation, allocation.accesses.count_until(trace.cursor));
    made->freed = is_freed(allocation, trace.cursor);
    if (!made->is_paged()) pages_.add_whole(*made);
    residents_[id] = std::move(made);
  }
  std::vector<ChunkRun> chunks;
  chunks.reserve(ranges.size());
  for (const ByteRange range : ranges) {
    chunks.push_back(chunks_of(ByteRange{range.begin, std::min(range.end, allocation.size_bytes)}));
  }
  Resident& resident = *residents_.at(id);
  bring(resident, merged(std::move(chunks)), hold);
  return resident.data();
}

bool Memory::before_write(const Trace& trace, const Access& access) {
  if (access.footprint.size_bytes() == 0) return true;
  bring(trace, access.allocation, std::array{access.footprint.span()});
  Resident& resident = *residents_.at(access.allocation);
  // One command may write many times over, so the budget is held to here as well as at its end.
  history_.trim();
  return keep_if_they_fit(history_, resident,
                          resident.only_on_device(std::array{chunks_of(access.footprint)}));
}

void Memory::after_write(const Trace& trace, AllocationId id) {
  const auto found = residents_.find(id);
  if (found != residents_.end()) found->second->advance(trace.allocation(id));
}

void Memory::let_go(const Trace& trace, std::span<const AllocationId> gone, Leaving leaving) {
  // All that could lose bytes if it were cancelled comes before anything changes.
  std::map<AllocationId, bool> to_park;  // whether it was freed
  for (const AllocationId id : gone) {
    Resident& resident = *residents_.at(id);
    const std::vector<Version> unkept =
        leaving == Leaving::keep ? resident.only_on_device() : std::vector<Version>();
    const bool was_freed = counterpart(trace, resident.allocation()) != nullptr;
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
}

void Memory::follow_frees(const Trace& trace, std::span<const AllocationId> freed) {
  std::vector<AllocationId> gone;
  std::ranges::copy_if(freed, std::back_inserter(gone),
                       [&](AllocationId id) { return residents_.contains(id); });
  let_go(trace, gone, Leaving::keep);
}

void Memory::follow(const Trace& trace, Leaving leaving) {
  std::erase_if(abandoned_, [](const auto& entry) { return entry.second.expired(); });
  for (const auto& [id, maker] : abandoned_) check_not_needed(trace, id, maker.lock());

  std::vector<Move> moves;
  const auto plan = [&](Resident& resident) {
    const Allocation* target = wanted_as(trace, resident);
    if (target == nullptr) return false;
    moves.push_back(plan_move(resident, *target, trace.cursor, leaving == Leaving::keep, history_));
    return true;
  };
  std::vector<AllocationId> gone;
  for (const auto& [id, resident] : residents_) {
    if (!plan(*resident)) gone.push_back(id);
  }
  for (const Parked& parked : parked_) plan(*parked.resident);
  for (const Move& move : moves) move.resident->keep(history_, move.leaving);
  let_go(trace, gone, leaving);

  parked_.remove_if([&](Parked& parked) {
    const Allocation* target = wanted_as(trace, *parked.resident);
    if (target != nullptr) residents_[target->id] = std::move(parked.resident);
    return target != nullptr;
  });
  lent_.clear();
  for (const Move& move : moves) move.resident->aim_at(*move.target, move.count, move.changes);
  if (trace.cursor != trace.present()) return;
  // History drops contents only in the present, and by then the device must have them again. These
  // chunks have their memory already.
  for (const Move& move : moves) move.resident->bring(device_, move.resident->own_chunks());
}

void Memory::abandon(Resident& resident) {
  if (!keep_if_they_fit(history_, resident, resident.only_on_device())) {
    abandoned_.emplace_back(resident.allocation().id, resident.allocation().made_by);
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
  const std::vector<Version> unkept = resident.only_on_device();
  const auto file =
      parked.was_freed ? nullptr : OverflowFile::with_room_for(resident.size_bytes_of(unkept));
  if (file) {
    resident.read(history_, unkept, [&](const Version& version, const ChunkRef& chunk) {
      version.write->contents->chunks[version.chunk] = file->take(*chunk);
    });
  } else {
    abandon(resident);
  }
  parked_.pop_front();
  return true;
}

void Memory::read_unkept(const std::function<void(const Version&, ChunkRef)>& take) {
  for (const auto& [id, resident] : residents_)
    resident->read(history_, resident->only_on_device(), take);
}

}  // namespace gridscope
