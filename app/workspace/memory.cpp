#include "app/workspace/memory.hpp"

#include "gpu/device/parallel.hpp"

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

void add_written_chunks(ChunkSet& chunks, const Allocation& allocation, int64_t begin,
                        int64_t end) {
  std::set<std::pair<int64_t, int64_t>> runs;
  for (int64_t i = begin; i < end; ++i) {
    const Access& access = allocation.touches[i].access();
    if (access.writes()) runs.insert(chunks_of(access.footprint));
  }
  int64_t number = 0;
  for (const auto& [first, last] : runs) {
    for (number = std::max(number, first); number < last; ++number) chunks.insert(number);
  }
}

std::map<int64_t, Recipe> complete_recipes(const Allocation& allocation, EventId cursor,
                                           ChunkSet chunks) {
  auto recipes = recipes_for(allocation, allocation.touches_until(cursor), std::move(chunks));
  for (const auto& [number, recipe] : recipes) {
    if (!recipe.lost) continue;
    refuse(
        "history does not hold '{}' as event {} left it (from byte {}); `history --budget` makes "
        "it keep more from now on",
        allocation.made_by->name, allocation.touches[recipe.last_touch].event->id,
        format_count(number * chunk_bytes));
  }
  return recipes;
}

}  // namespace

struct Memory::Move {
  Resident* resident;
  const Allocation* target;
  Versions leaving;
  std::map<int64_t, Recipe> arriving;
};

void Memory::adopt(const Allocation& allocation, Buffer buffer) {
  residents_[allocation.id] = {.buffer = std::move(buffer), .allocation = allocation};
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
    return found->second.buffer.data();
  }
  Resident resident{.buffer = device_.allocate(allocation.size_bytes),
                    .allocation = allocation,
                    .touch_count = allocation.touches_until(workspace.cursor),
                    .freed = is_freed(allocation, workspace.cursor)};
  rebuild(resident, complete_recipes(allocation, workspace.cursor, all_chunks(allocation)));
  return residents_.emplace(id, std::move(resident)).first->second.buffer.data();
}

void Memory::before_write(const Workspace& workspace, const Access& access) {
  data(workspace, access.allocation);
  Resident& resident = residents_.at(access.allocation);
  if (resident.unkept.empty()) return;
  Versions versions;
  const auto [begin, end] = chunks_of(access.footprint);
  for (int64_t number = begin; number < end; ++number) {
    if (resident.unkept[number] == 0) continue;
    versions.numbers.push_back(number);
    versions.touches.push_back(resident.unkept[number] - 1);
  }
  if (!fits(resident, versions)) return history_.count_loss();
  keep(resident, versions);
}

void Memory::after_write(const Workspace& workspace, AllocationId id) {
  const auto found = residents_.find(id);
  if (found == residents_.end()) return;
  Resident& resident = found->second;
  resident.allocation = workspace.allocation(id);
  for (; resident.touch_count < resident.allocation.touches.size(); ++resident.touch_count) {
    const Access& access = resident.allocation.touches[resident.touch_count].access();
    if (!access.writes() || (access.fill && resident.unkept.empty())) continue;
    resident.unkept.resize(divide_up(resident.allocation.size_bytes, chunk_bytes));
    const auto [begin, end] = chunks_of(access.footprint);
    for (uint32_t& unkept : std::span(resident.unkept).subspan(begin, end - begin)) {
      if (!access.fill || unkept != 0) unkept = resident.touch_count + 1;
    }
  }
}

Memory::Move Memory::plan_move(Resident& resident, const Allocation& target, EventId cursor,
                               Leaving leaving) const {
  const int64_t count = target.touches_until(cursor);
  const int64_t common = SharedList<Touch>::partition_point(
      std::min(count, resident.touch_count),
      [&](int64_t i) { return target.touches[i].event == resident.allocation.touches[i].event; });
  ChunkSet changed;
  add_written_chunks(changed, resident.allocation, common, resident.touch_count);
  add_written_chunks(changed, target, common, count);
  Move move{&resident, &target,
            leaving == Leaving::keep ? only_on_device(resident, changed) : Versions{},
            complete_recipes(target, cursor, changed)};
  if (!fits(resident, move.leaving)) {
    refuse(
        "leaving this state means keeping {} of '{}', and history's budget is {}; raise it with "
        "`history --budget`",
        format_bytes(move.leaving.size_bytes()), target.made_by->name,
        format_bytes(history_.budget_bytes()));
  }
  return move;
}

void Memory::follow(const Workspace& workspace, Leaving leaving) {
  std::erase_if(abandoned_, [](const auto& maker) { return maker.expired(); });
  for (const auto& weak : abandoned_) {
    const auto maker = weak.lock();
    for (const Allocation& allocation : workspace.allocations) {
      if (allocation.made_by != maker || allocation.freed_by != 0) continue;
      complete_recipes(allocation, workspace.cursor, all_chunks(allocation));
    }
  }

  std::vector<Move> moves;
  std::vector<AllocationId> gone;
  for (auto& [id, resident] : residents_) {
    const Allocation* target = counterpart(workspace, resident.allocation);
    if (target == nullptr || (is_freed(*target, workspace.cursor) && !resident.freed)) {
      gone.push_back(id);
    } else {
      moves.push_back(plan_move(resident, *target, workspace.cursor, leaving));
    }
  }
  // All that can be cancelled comes before anything changes.
  for (const Move& move : moves) keep(*move.resident, move.leaving);
  for (const AllocationId id : gone) {
    if (leaving == Leaving::discard) break;
    Resident& resident = residents_.at(id);
    const Versions versions = only_on_device(resident, all_chunks(resident.allocation));
    if (fits(resident, versions)) {
      keep(resident, versions);
    } else {
      history_.count_loss();
      abandoned_.push_back(resident.allocation.made_by);
    }
  }
  for (const Move& move : moves) {
    try {
      rebuild(*move.resident, move.arriving);
    } catch (const Error&) {  // a damaged capture: what is on the device is now neither state
      residents_.erase(move.target->id);
      throw;
    }
    move.resident->allocation = *move.target;
    move.resident->touch_count = move.target->touches_until(workspace.cursor);
  }
  for (const AllocationId id : gone) residents_.erase(id);
  lent_.clear();
}

void Memory::read_unkept(const Allocation& allocation,
                         const std::function<void(int64_t, int64_t, ChunkRef)>& take) {
  const auto found = residents_.find(allocation.id);
  if (found == residents_.end()) return;
  const Versions versions = only_on_device(found->second, all_chunks(allocation));
  history_.read_chunks(found->second.buffer.data(), allocation.size_bytes, versions.numbers,
                       [&](int64_t i, ChunkRef chunk) {
                         take(versions.touches[i], versions.numbers[i], std::move(chunk));
                       });
}

Memory::Versions Memory::only_on_device(const Resident& resident, ChunkSet chunks) {
  Versions versions;
  for (const auto& [number, recipe] :
       recipes_for(resident.allocation, resident.touch_count, std::move(chunks))) {
    if (!recipe.lost) continue;
    versions.numbers.push_back(number);
    versions.touches.push_back(recipe.last_touch);
  }
  return versions;
}

bool Memory::fits(const Resident& resident, const Versions& versions) const {
  return std::min(versions.size_bytes(), resident.allocation.size_bytes) <= history_.budget_bytes();
}

void Memory::keep(Resident& resident, const Versions& versions) {
  history_.read_chunks(resident.buffer.data(), resident.allocation.size_bytes, versions.numbers,
                       [&](int64_t i, ChunkRef chunk) {
                         const int64_t number = versions.numbers[i];
                         history_.keep(resident.allocation.touches[versions.touches[i]].contents,
                                       number, std::move(chunk));
                         if (!resident.unkept.empty()) resident.unkept[number] = 0;
                       });
}

void Memory::rebuild(Resident& resident, const std::map<int64_t, Recipe>& recipes) {
  constexpr int64_t chunks_per_batch = 64;
  const int64_t size_bytes = resident.allocation.size_bytes;
  std::vector<std::pair<ByteRange, const Recipe*>> written;
  for (const auto& [number, recipe] : recipes) {
    const ByteRange range = range_of_chunk(number, size_bytes);
    if (!resident.unkept.empty()) resident.unkept[number] = 0;
    if (recipe.is_unwritten()) {
      device_.fill(resident.buffer.data() + range.begin, unwritten_byte, range.size());
    } else {
      written.emplace_back(range, &recipe);
    }
  }
  std::vector<std::byte> bytes(std::min(std::ssize(written), chunks_per_batch) * chunk_bytes);
  for (int64_t first = 0; first < std::ssize(written); first += chunks_per_batch) {
    const int64_t count = std::min(chunks_per_batch, std::ssize(written) - first);
    parallel_for(count, 1, [&](int64_t begin, int64_t end) {
      for (int64_t i = begin; i < end; ++i) {
        const auto& [range, recipe] = written[first + i];
        recipe->cook(std::span(bytes).subspan(i * chunk_bytes, range.size()), range.begin);
      }
    });
    for (int64_t i = 0; i < count; ++i) {
      const ByteRange range = written[first + i].first;
      device_.upload(resident.buffer.data(),
                     {.offset_bytes = range.begin, .width_bytes = range.size()},
                     &bytes[i * chunk_bytes]);
    }
  }
}

}  // namespace gridscope
