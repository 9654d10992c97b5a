#include "app/record/strays.hpp"

#include <cstring>

namespace gridscope::record {
namespace {

using RegionSet = std::set<const Region*>;

void each_word(const Operation& kernel,
               const std::function<void(int argument, int at_bytes, uint64_t word)>& take) {
  for (int argument = 0; argument < std::ssize(kernel.arguments); ++argument) {
    for (int at = 0; at + 8 <= std::ssize(kernel.arguments[argument]); at += 8) {
      uint64_t word = 0;
      std::memcpy(&word, &kernel.arguments[argument][at], sizeof word);
      take(argument, at, word);
    }
  }
}

bool is_allocated_on_device(const Region& region) {
  return region.made.kind == MemoryKind::device || region.made.kind == MemoryKind::pooled ||
         region.made.kind == MemoryKind::managed;
}

uint64_t distance_bytes(const Region& region, uint64_t address) {
  return address >= region.end() ? address - region.end()
                                 : region.made.address - std::min(address, region.made.address);
}

// Indices run on more often than back, so one below the address wins where there is one.
const Region* likeliest_source(const RegionSet& candidates, uint64_t address) {
  constexpr uint64_t close_bytes = 512;
  const auto rank = [&](const Region* region) {
    const uint64_t distance = distance_bytes(*region, address);
    return std::pair(region->made.address > address && distance >= close_bytes, distance);
  };
  return candidates.empty() ? nullptr : *std::ranges::min_element(candidates, {}, rank);
}

// CUDA maps memory in pages, and carves small allocations and a pool's blocks out of larger ones.
bool lies_between_allocations(uint64_t address, const Regions& regions) {
  constexpr uint64_t page_bytes = 2 << 20;
  constexpr uint64_t pool_page_bytes = 32 << 20;
  const auto shares_page = [&](const Region& region, uint64_t byte) {
    const uint64_t size_bytes =
        region.made.kind == MemoryKind::pooled ? pool_page_bytes : page_bytes;
    return is_allocated_on_device(region) && byte / size_bytes == address / size_bytes;
  };
  const auto next = regions.live().upper_bound(address);
  return (next != regions.live().end() && shares_page(*next->second, next->first)) ||
         (next != regions.live().begin() &&
          shares_page(*std::prev(next)->second, std::prev(next)->second->end() - 1));
}

// A pointer that the kernel does not use where it points may have been moved off its array, as
// for indices that count from 1.
void add_moved_pointers(const Draft& draft, const Regions& regions, RegionSet& given) {
  constexpr uint64_t reach_bytes = 1 << 20;
  each_word(draft.operation, [&](int, int, uint64_t word) {
    const Region* holder = regions.find(word);
    if (holder != nullptr && std::ranges::count(draft.accesses, holder, &RegionAccess::region) != 0)
      return;
    if (const Region* before = regions.find(word - 1)) given.insert(before);  // it may be an end
    if (holder != nullptr && word == holder->made.address) return;
    const auto next = regions.live().upper_bound(word);
    if (next != regions.live().end() && next->first - word < reach_bytes)
      given.insert(next->second);
  });
}

// A pointer may have a tag in its top bits, lie in a packed struct, or come in two halves.
void add_disguised_pointers(const Operation& kernel, const Regions& regions, RegionSet& given) {
  constexpr std::size_t address_bytes = 6;
  std::string bytes;
  for (const std::string& argument : kernel.arguments) bytes += argument;
  for (std::size_t at = 0; at + address_bytes <= bytes.size(); ++at) {
    uint64_t address = 0;
    std::memcpy(&address, &bytes[at], address_bytes);
    if (const Region* region = regions.find(address)) given.insert(region);
  }
}

// Mappings of virtual memory that lie end to end hold one array as often as not.
bool is_mapped_beside(const Region& region, const RegionSet& given, const Regions& regions) {
  for (const bool upwards : {false, true}) {
    for (const Region* next = &region; next != nullptr && next->made.is_mapping != 0;
         next = regions.find(upwards ? next->end() : next->made.address - 1)) {
      if (given.contains(next) || next->is_pointed_to) return true;
    }
  }
  return false;
}

bool has_unsearched_source(const Draft& draft, std::span<Region* const> unsearched) {
  return draft.uses_other_memory || (draft.operation.traits & trait::addresses) != 0 ||
         std::ranges::any_of(draft.accesses, [&](const RegionAccess& one) {
           return !one.access.writes() && std::ranges::count(unsearched, one.region) != 0;
         });
}

}  // namespace

void add_stray(Draft& draft, const Stray& stray) {
  const auto same = std::ranges::find_if(draft.strays, [&](const Stray& other) {
    return other.region == stray.region && other.tenant == stray.tenant &&
           other.mode == stray.mode && (other.offset_bytes < 0) == (stray.offset_bytes < 0);
  });
  if (same == draft.strays.end()) return draft.strays.push_back(stray);
  same->size_bytes += stray.size_bytes;
  if (std::abs(stray.offset_bytes) < std::abs(same->offset_bytes)) {
    same->offset_bytes = stray.offset_bytes;
    same->last_address = stray.last_address;
  }
  if (!same->victim_tenant) same->victim_tenant = stray.victim_tenant;
  if (same->victim == nullptr) same->victim = stray.victim;
}

void find_pointers(Draft& draft, const Regions& regions) {
  each_word(draft.operation, [&](int argument, int at_bytes, uint64_t word) {
    if (Region* region = regions.find(word)) {
      const int64_t offset_bytes = region->offset_of(word);
      draft.pointers.push_back({argument, at_bytes, region, offset_bytes,
                                region->tenants.find(offset_bytes, draft.operation.captured)});
    } else if (const Region* gone = regions.find_freed(word)) {
      draft.freed.insert(gone);
    }
  });
}

void find_strays_outside(Draft& draft, std::span<const OutsideRun> runs, AccessMode mode,
                         const Regions& regions) {
  constexpr uint64_t rounding_bytes = 512;
  if (runs.empty()) return;
  RegionSet used;
  for (const Pointer& pointer : draft.pointers) used.insert(pointer.region);
  for (const RegionAccess& one : draft.accesses) used.insert(one.region);
  std::erase_if(used, [](const Region* region) { return region->made.kind == MemoryKind::module; });
  for (const auto& [begin, end, flags] : runs) {
    const bool is_between =
        (flags & TileReport::recorders_own) != 0 || lies_between_allocations(begin, regions);
    const Region* source = regions.find_freed(begin);
    const bool was_freed = source != nullptr &&
                           (draft.freed.contains(source) || (source->is_pointed_to && is_between));
    if (!was_freed) {
      if (regions.is_drivers(begin)) continue;
      source = likeliest_source(used, begin);
      if (source == nullptr ||
          (!is_between && std::min(distance_bytes(*source, begin), distance_bytes(*source, end)) >=
                              rounding_bytes)) {
        draft.uses_other_memory = true;
        continue;
      }
      // A load of 16 bytes that starts inside may use only those that are.
      if ((flags & TileReport::widened) != 0 && begin == source->end() &&
          end == (begin + 15) / 16 * 16)
        continue;
    }
    add_stray(draft, {source,
                      mode,
                      static_cast<int64_t>(begin - source->made.address),
                      static_cast<int64_t>(end - begin),
                      was_freed,
                      nullptr,
                      {},
                      {},
                      end - 1});
  }
}

void find_strays_inside(std::span<Draft> drafts, const Regions& regions,
                        std::span<Region* const> unsearched) {
  RegionSet given;  // an earlier node may have passed its pointers on
  for (Draft& draft : drafts) {
    RegionSet own;
    for (const Pointer& pointer : draft.pointers) {
      given.insert(pointer.region);
      if (is_allocated_on_device(*pointer.region)) own.insert(pointer.region);
    }
    const auto is_ungiven = [&](const RegionAccess& one) {
      const Region& region = *one.region;
      return is_allocated_on_device(region) && !region.is_pointed_to && !given.contains(&region) &&
             one.access.certainty != Certainty::inferred &&
             !is_mapped_beside(region, given, regions);
    };
    if (own.empty() || std::ranges::none_of(draft.accesses, is_ungiven)) continue;
    add_moved_pointers(draft, regions, given);
    add_disguised_pointers(draft.operation, regions, given);
    draft.has_unjudged_reach =
        has_unsearched_source(draft, unsearched) || draft.operation.is_conditional != 0;
    for (RegionAccess& one : draft.accesses) {
      if (draft.has_unjudged_reach || !is_ungiven(one)) continue;
      one.is_stray = true;
      const Footprint& where = one.access.footprint;
      const uint64_t address = one.region->made.address + where.offset_bytes;
      const Region* source = likeliest_source(own, address);
      add_stray(draft, {source,
                        one.access.mode,
                        static_cast<int64_t>(address - source->made.address),
                        where.size_bytes(),
                        false,
                        one.region,
                        {},
                        one.tenant,
                        one.region->made.address + where.span().end - 1});
    }
  }
}

}  // namespace gridscope::record
