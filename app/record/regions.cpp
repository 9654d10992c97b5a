#include "app/record/regions.hpp"

#include "gpu/core/error.hpp"

namespace gridscope::record {
namespace {

Region* holder(const std::map<uint64_t, Region*>& regions, uint64_t address) {
  const auto after = regions.upper_bound(address);
  if (after == regions.begin()) return nullptr;
  Region* region = std::prev(after)->second;
  return address < region->end() ? region : nullptr;
}

void clear_place(std::map<uint64_t, Region*>& regions, const Region& region) {
  const Region* first = holder(regions, region.made.address);
  regions.erase(regions.lower_bound((first != nullptr ? *first : region).made.address),
                regions.lower_bound(region.end()));
}

}  // namespace

Region& Regions::add(const Allocated& made) {
  constexpr uint64_t most_bytes = uint64_t{1} << 44;
  if (made.size_bytes == 0 || made.size_bytes > most_bytes || by_id_.contains(made.region)) {
    refuse("an allocation of {} bytes that cannot be", made.size_bytes);
  }
  const auto size_bytes = static_cast<int64_t>(made.size_bytes);
  Region& region = by_id_[made.region];
  region.made = made;
  region.mirror = Mirror(size_bytes);
  region.bytes = {0, size_bytes};
  region.unwritten = Unwritten(region.bytes);
  return region;
}

Region& Regions::at(uint64_t id) {
  const auto found = by_id_.find(id);
  if (found == by_id_.end()) refuse("memory that was never allocated");
  return found->second;
}

void Regions::map(Region& region) {
  clear_place(freed_, region);
  clear_place(live_, region);
  live_[region.made.address] = &region;
}

void Regions::unmap(Region& region) {
  if (find(region.made.address) != &region) return;
  live_.erase(region.made.address);
  freed_[region.made.address] = &region;
}

Region* Regions::find(uint64_t address) const { return holder(live_, address); }

bool Regions::is_drivers(uint64_t address) const {
  const auto after = drivers_.upper_bound(address);
  return after != drivers_.begin() && address < std::prev(after)->second;
}

const Region* Regions::find_freed(uint64_t address) const { return holder(freed_, address); }

void Regions::split(uint64_t begin, uint64_t end,
                    const std::function<void(Region*, uint64_t, uint64_t)>& take) const {
  while (begin < end) {
    Region* region = find(begin);
    uint64_t border = end;
    if (region != nullptr) {
      border = region->end();
    } else if (const auto next = live_.upper_bound(begin); next != live_.end()) {
      border = next->first;
    }
    border = std::min(border, end);
    take(region, begin, border);
    begin = border;
  }
}

}  // namespace gridscope::record
