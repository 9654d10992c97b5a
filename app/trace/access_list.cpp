#include "app/trace/access_list.hpp"

#include <bit>

#include "gpu/core/error.hpp"

namespace gridscope {

IndexEntry::IndexEntry(const Event& event, int64_t index) {
  const Access& access = event.accesses[index];
  const ByteRange exact =
      access.footprint.size_bytes() == 0 ? ByteRange() : access.footprint.span();
  if (event.id > most_events || index >= most_accesses || exact.end > most_bytes) {
    refuse("a timeline holds {} events of up to {} accesses, in allocations of up to {} bytes",
           most_events, most_accesses, most_bytes);
  }
  uint64_t shift = 0;
  while (std::cmp_greater(divide_up(exact.size(), int64_t{1} << shift), mantissa_mask)) ++shift;
  where_ = exact.begin | static_cast<uint64_t>(index) << 44;
  when_ = divide_up(exact.size(), int64_t{1} << shift) | shift << 23 |
          static_cast<uint64_t>(event.id) << 32;
  if (access.writes()) when_ |= writing;
  if (span().size() == access.footprint.size_bytes()) when_ |= solid;
  if (access.is_uncaptured()) when_ |= uncaptured;
  if (event.kind == EventKind::memset && !access.is_catch_up) when_ |= memset;
}

AccessRef AccessList::operator[](int64_t position) const {
  const IndexEntry& found = entry(position);
  const int64_t archived = size_ - added_.size();
  if (position >= archived) return {added_[position - archived], found.index()};
  AccessRef access{archive_->event(found.event()), found.index()};
  if (access.index >= std::ssize(access.event->accesses) || access->allocation != allocation_ ||
      access->writes() != found.writes()) {
    refuse("the capture is damaged: its index disagrees with event {}", found.event());
  }
  return access;
}

int64_t AccessList::count_until(EventId event) const {
  return count_while(size_, [&](int64_t i) { return entry(i).event() <= event; });
}

int64_t AccessList::count_shared_with(const AccessList& other) const {
  const int64_t archived = size_ - added_.size();
  if (archive_ != other.archive_ || archived != other.size_ - other.added_.size()) return 0;
  return archived + count_while(std::min(added_.size(), other.added_.size()),
                                [&](int64_t i) { return added_[i] == other.added_[i]; });
}

// An allocation that has grown since its first access has all its new bytes in the last zone.
std::pair<std::size_t, std::size_t> AccessList::first_and_last_zone(ByteRange range) const {
  const auto zone = [this](int64_t byte) {
    return static_cast<std::size_t>(
        std::clamp<int64_t>(byte >> zone_shift_, 0, Zones().size() - 1));
  };
  return {zone(range.begin), zone(std::max(range.end - 1, range.begin))};
}

AccessList::Zones AccessList::zones_of(ByteRange range) const {
  const auto [first, last] = first_and_last_zone(range);
  return Zones().set() >> (Zones().size() - 1 - (last - first)) << first;
}

void AccessList::push_archived(std::span<const IndexEntry> entries, int64_t allocation_bytes) {
  if (size_ == 0)
    zone_shift_ = std::bit_width(static_cast<uint64_t>(allocation_bytes) / Zones().size());
  auto& pages = unshare(pages_);
  while (!entries.empty()) {
    if (size_ % page_size == 0) pages.emplace_back();
    Page& page = unshare(pages.back());
    const auto part = entries.first(std::min(std::ssize(entries), page_size - size_ % page_size));
    page.entries.insert(page.entries.end(), part.begin(), part.end());
    for (const IndexEntry& added : part) {
      const auto [first, last] = first_and_last_zone(added.span());
      if (last - first > 8) {
        page.zones |= zones_of(added.span());
      } else {
        for (std::size_t zone = first; zone <= last; ++zone) page.zones[zone] = true;
      }
    }
    size_ += std::ssize(part);
    entries = entries.subspan(part.size());
  }
}

void AccessList::push_back(EventRef event, int64_t index, int64_t allocation_bytes) {
  push_archived(std::array{IndexEntry(*event, index)}, allocation_bytes);
  added_.push_back(std::move(event));
}

void AccessList::leave_to(std::shared_ptr<const Archive> archive, AllocationId id) {
  archive_ = std::move(archive);
  allocation_ = id;
  added_ = {};
}

}  // namespace gridscope
