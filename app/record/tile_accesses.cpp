#include "app/record/tile_accesses.hpp"

#include <bit>

#include "app/record/footprint_fitter.hpp"
#include "gpu/core/error.hpp"

namespace gridscope::record {
namespace {

using TakeRun = std::function<void(uint64_t begin, uint64_t end)>;

// Of a tile that is mixed, those bytes that atomics touched, or the others.
void runs_in_tile(const Tiles& tiles, const TileReport& report, AccessMode mode, bool is_atomic,
                  const TakeRun& take) {
  const bool writes = mode == AccessMode::write;
  const uint64_t address = report.address();
  if ((report.flags & TileReport::scattered) == 0) {
    return take(address + (writes ? report.write_begin : report.read_begin),
                address + (writes ? report.write_end : report.read_end));
  }
  if (report.bits >= tiles.bits.size()) refuse("a tile without its bits");
  uint64_t begin = address;
  uint64_t end = address;
  for (int word = 0; word < tile_words; ++word) {
    auto bits = static_cast<uint32_t>(tiles.bits[report.bits].words[word] >> (writes ? 32 : 0));
    if ((report.flags & TileReport::mixed) != 0) {
      const uint32_t atomic = tiles.bits[report.bits].atomic_bytes(word);
      bits &= is_atomic ? atomic : ~atomic;
    }
    while (bits != 0) {
      const int first = std::countr_zero(bits);
      const int count = std::countr_one(bits >> first);
      const uint64_t at = address + word * 32 + first;
      if (at != end) take(std::exchange(begin, at), end);
      end = at + count;
      bits = first + count == 32 ? 0 : bits >> (first + count) << (first + count);
    }
  }
  take(begin, end);
}

// Accesses are fitted apart by their region's address, and by the flags `atomic` and `widened`.
using Group = std::pair<uint64_t, uint32_t>;

struct Walk {
  const Tiles& tiles;
  uint32_t launch;
  uint32_t unseen_traits;
  AccessMode mode;
  const Regions& regions;

  // Calls take(region, begin, end, flags) for each run, with a null region outside them all.
  void each_run(const std::function<void(Region*, uint64_t, uint64_t, uint32_t)>& take) const {
    for (const TileReport& report :
         std::ranges::equal_range(tiles.reports, launch, {}, &TileReport::launch)) {
      uint32_t flags = report.flags;
      if ((flags & TileReport::async_copy) != 0 && (unseen_traits & trait::zero_fills) != 0)
        flags |= TileReport::widened;
      if (mode == AccessMode::write) flags &= ~TileReport::widened;
      const std::function add = [&](Region* region, uint64_t begin, uint64_t end) {
        take(region, begin, end, flags);
      };
      const auto split = [&](uint64_t begin, uint64_t end) { regions.split(begin, end, add); };
      runs_in_tile(tiles, report, mode, false, split);
      if ((flags & TileReport::mixed) == 0) continue;
      flags |= TileReport::atomic;
      runs_in_tile(tiles, report, mode, true, split);
    }
  }
};

Group group_of(const Region& region, uint32_t flags) {
  return {region.made.address, flags & (TileReport::atomic | TileReport::widened)};
}

ByteRange range_in(const Region& region, uint64_t begin, uint64_t end) {
  return {static_cast<int64_t>(begin - region.made.address),
          static_cast<int64_t>(end - region.made.address)};
}

void add_outside(std::vector<OutsideRun>& outside, const OutsideRun& run) {
  constexpr std::size_t most_outside = 1024;
  if (!outside.empty() && outside.back().end == run.begin) {
    outside.back().end = run.end;
    outside.back().flags |= run.flags;
  } else if (outside.size() < most_outside) {
    outside.push_back(run);
  }
}

// Scattered runs are many, so they are listed only where they can matter, in a second walk.
void list_runs(const Walk& walk, std::map<Group, ScatteredAccess>& scattered) {
  if (scattered.empty()) return;
  walk.each_run([&](Region* region, uint64_t begin, uint64_t end, uint32_t flags) {
    const auto found =
        region != nullptr ? scattered.find(group_of(*region, flags)) : scattered.end();
    if (found != scattered.end() && std::ssize(found->second.runs) <= Unwritten::most_pieces)
      found->second.runs.push_back(range_in(*region, begin, end));
  });
}

}  // namespace

TileAccesses accesses_in_tiles(const Tiles& tiles, uint32_t launch, uint32_t unseen_traits,
                               AccessMode mode, const Regions& regions) {
  const Walk walk{tiles, launch, unseen_traits, mode, regions};
  const bool reads = mode == AccessMode::read;
  TileAccesses found;
  std::map<Group, std::pair<FootprintFitter, uint32_t>> fitters;  // with all their flags
  walk.each_run([&](Region* region, uint64_t begin, uint64_t end, uint32_t flags) {
    if (region == nullptr) return add_outside(found.outside, {begin, end, flags});
    auto& [fitter, all_flags] = fitters[group_of(*region, flags)];
    fitter.add(range_in(*region, begin, end));
    all_flags |= flags;
  });
  for (const TileReport& report :
       std::ranges::equal_range(tiles.reports, launch, {}, &TileReport::launch))
    found.flags |= report.flags;

  std::map<Group, ScatteredAccess> scattered;
  for (auto& [group, fitting] : fitters) {
    const bool is_atomic = (group.second & TileReport::atomic) != 0;
    const bool is_widened = (group.second & TileReport::widened) != 0;
    // Some of those reads may be exchanges that look at nothing.
    if (reads && is_atomic && (unseen_traits & trait::dropped_exchanges) != 0) continue;
    Region* region = regions.find(group.first);
    const Fitted fitted = fitting.first.finish();
    Access access{.mode = mode,
                  .certainty = is_widened ? Certainty::inferred : Certainty::exact,
                  .is_atomic = is_atomic};
    access.widths_bytes =
        fitting.second >> (reads ? TileReport::load_widths_shift : TileReport::store_widths_shift);
    if (!fitted.is_exact) access.certainty = Certainty::unknown;
    const bool is_listed =
        !fitted.is_exact && !is_widened && launch != 0 && region->unwritten.may_have_any();
    if (is_listed) scattered[group] = {region, mode, fitted.footprints};
    for (const Footprint& footprint : fitted.footprints) {
      access.footprint = footprint;
      found.accesses.push_back({.region = region, .access = access, .has_runs = is_listed});
    }
  }
  list_runs(walk, scattered);
  for (auto& [group, access] : scattered) {
    if (std::ssize(access.runs) > Unwritten::most_pieces) access.runs = {};
    found.scattered.push_back(std::move(access));
  }
  return found;
}

}  // namespace gridscope::record
