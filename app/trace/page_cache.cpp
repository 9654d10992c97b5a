#include "app/trace/page_cache.hpp"

namespace gridscope {

// Host memory is shared with everything else that the user runs.
PageCache::PageCache(Device& device, std::function<void(Resident&)> drop)
    : device_(device),
      drop_(std::move(drop)),
      budget_bytes_(device.is_cuda() ? device.info().memory_bytes / 2
                                     : std::min(device.info().memory_bytes / 4, int64_t{1} << 30)) {
}

void PageCache::add_whole(Resident& resident) {
  pages_[&resident][0] = {.by_task = turn_};
  used_bytes_ += resident.page_bytes();
  if (used_bytes_ > budget_bytes_) shrink_to(budget_bytes_ - budget_bytes_ / 8);
}

void PageCache::hold(Resident& resident, std::span<const ChunkRun> chunks, Hold hold) {
  if (!resident.is_paged()) {
    if (const auto found = pages_.find(&resident); found != pages_.end())
      found->second[0].by_task = turn_;
    return;
  }
  constexpr int64_t chunks_per_page = Reservation::page_bytes / chunk_bytes;
  std::map<int64_t, Held>& pages = pages_[&resident];
  const auto mark = [&](Held& held) {
    (hold == Hold::task ? held.by_task : held.by_piece) = turn_;
  };
  std::vector<int64_t> missing;
  for (const ChunkRun run : chunks) {
    for (int64_t page = run.begin / chunks_per_page; page * chunks_per_page < run.end; ++page) {
      if (const auto found = pages.find(page); found != pages.end()) {
        mark(found->second);
      } else if (missing.empty() || missing.back() != page) {
        missing.push_back(page);
      }
    }
  }
  if (missing.empty()) return;
  const int64_t more_bytes = std::ssize(missing) * Reservation::page_bytes;
  if (used_bytes_ + more_bytes > budget_bytes_)
    shrink_to(budget_bytes_ - budget_bytes_ / 8 - more_bytes);
  device_.require_room(more_bytes);
  for (const int64_t page : missing) {
    resident.commit(page);
    mark(pages[page]);
    used_bytes_ += Reservation::page_bytes;
  }
}

void PageCache::forget(Resident& resident) {
  if (const auto entry = pages_.extract(&resident))
    used_bytes_ -= std::ssize(entry.mapped()) * resident.page_bytes();
}

bool PageCache::shrink_to(int64_t used_bytes) {
  std::vector<std::tuple<int64_t, Resident*, int64_t>> idle;  // by the turn of their last use
  for (const auto& [resident, pages] : pages_) {
    for (const auto& [page, held] : pages) {
      const bool is_held = held.by_task >= task_ || held.by_piece >= std::max(piece_, task_);
      if (!is_held && resident->can_release(page))
        idle.emplace_back(std::max(held.by_task, held.by_piece), resident, page);
    }
  }
  std::ranges::sort(idle);
  const int64_t before_bytes = used_bytes_;
  for (const auto& [turn, resident, page] : idle) {
    if (used_bytes_ <= used_bytes) break;
    if (resident->is_paged()) {
      resident->release(page);
      pages_.at(resident).erase(page);
      used_bytes_ -= Reservation::page_bytes;
    } else {
      drop_(*resident);
    }
  }
  return used_bytes_ < before_bytes;
}

}  // namespace gridscope
