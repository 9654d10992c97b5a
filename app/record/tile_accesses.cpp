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

// Addresses that all belong to one tensor, or to one allocation outside any tensor.
struct Stretch {
  uint64_t begin = 0;
  uint64_t end = 0;
  Region* region = nullptr;  // null outside them all
  TenantRef tenant;
};

// Accesses are fitted apart by where their stretches end, and by the flags `atomic` and `widened`.
using Group = std::pair<uint64_t, uint32_t>;

struct Walk {
  const Tiles& tiles;
  LaunchInTiles launch;
  AccessMode mode;
  const Regions& regions;

  Stretch stretch_from(uint64_t address) const {
    Region* region = regions.find(address);
    if (region == nullptr) {
      const auto next = regions.live().upper_bound(address);
      return {address, next != regions.live().end() ? next->first : UINT64_MAX};
    }
    const int64_t offset_bytes = region->offset_of(address);
    const int64_t end =
        std::min(region->tenants.border_after(offset_bytes, launch.captured), region->bytes.end);
    return {address, region->made.address + end, region,
            region->tenants.find(offset_bytes, launch.captured)};
  }

  // Calls take(stretch, begin, end, flags) for each run.
  template <class Take>
  void each_run(const Take& take) const {
    Stretch stretch;
    uint32_t flags = 0;
    const TakeRun split = [&](uint64_t begin, uint64_t end) {
      for (; begin < end; begin = stretch.end) {
        if (begin < stretch.begin || begin >= stretch.end) stretch = stretch_from(begin);
        take(stretch, begin, std::min(end, stretch.end), flags);
      }
    };
    for (const TileReport& report :
         std::ranges::equal_range(tiles.reports, launch.number, {}, &TileReport::launch)) {
      flags = report.flags;
      if ((flags & TileReport::async_copy) != 0 && (launch.unseen_traits & trait::zero_fills) != 0)
        flags |= TileReport::widened;
      if (mode == AccessMode::write) flags &= ~TileReport::widened;
      runs_in_tile(tiles, report, mode, false, split);
      if ((flags & TileReport::mixed) == 0) continue;
      flags |= TileReport::atomic;
      runs_in_tile(tiles, report, mode, true, split);
    }
  }
};

Group group_of(const Stretch& stretch, uint32_t flags) {
  return {stretch.end, flags & (TileReport::atomic | TileReport::widened)};
}

ByteRange range_in(const Region& region, uint64_t begin, uint64_t end) {
  return {region.offset_of(begin), region.offset_of(end)};
}

struct Fitting {
  Stretch stretch;
  FootprintFitter fitter;
  uint32_t flags = 0;  // of all its tiles
};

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
  walk.each_run([&](const Stretch& stretch, uint64_t begin, uint64_t end, uint32_t flags) {
    const auto found = scattered.find(group_of(stretch, flags));
    if (found != scattered.end() && std::ssize(found->second.runs) <= Unwritten::most_pieces)
      found->second.runs.push_back(range_in(*stretch.region, begin, end));
  });
}

}  // namespace

void each_written_run(const Tiles& tiles, const TileReport& report, const TakeRun& take) {
  TileReport unmixed = report;
  unmixed.flags &= ~TileReport::mixed;
  runs_in_tile(tiles, unmixed, AccessMode::write, false, take);
}

TileAccesses accesses_in_tiles(const Tiles& tiles, LaunchInTiles launch, AccessMode mode,
                               const Regions& regions) {
  const Walk walk{tiles, launch, mode, regions};
  const bool reads = mode == AccessMode::read;
  TileAccesses found;
  std::map<Group, Fitting> fitters;
  walk.each_run([&](const Stretch& stretch, uint64_t begin, uint64_t end, uint32_t flags) {
    if (stretch.region == nullptr) return add_outside(found.outside, {begin, end, flags});
    Fitting& fitting = fitters.try_emplace(group_of(stretch, flags), stretch).first->second;
    fitting.fitter.add(range_in(*stretch.region, begin, end));
    fitting.flags |= flags;
  });
  for (const TileReport& report :
       std::ranges::equal_range(tiles.reports, launch.number, {}, &TileReport::launch))
    found.flags |= report.flags;

  std::map<Group, ScatteredAccess> scattered;
  for (auto& [group, fitting] : fitters) {
    const bool is_atomic = (group.second & TileReport::atomic) != 0;
    const bool is_widened = (group.second & TileReport::widened) != 0;
    // Some of those reads may be exchanges that look at nothing.
    if (reads && is_atomic && (launch.unseen_traits & trait::dropped_exchanges) != 0) continue;
    Region* region = fitting.stretch.region;
    const TenantRef& tenant = fitting.stretch.tenant;
    const Fitted fitted = fitting.fitter.finish();
    Access access{.mode = mode,
                  .certainty = is_widened ? Certainty::inferred : Certainty::exact,
                  .is_atomic = is_atomic};
    access.widths_bytes =
        fitting.flags >> (reads ? TileReport::load_widths_shift : TileReport::store_widths_shift);
    if (!fitted.is_exact) access.certainty = Certainty::unknown;
    access.has_sure_ends = !fitted.is_exact && !is_widened && launch.number != 0;
    const bool is_listed = access.has_sure_ends && (region->unwritten.may_have_any() ||
                                                    (tenant && tenant->unwritten.may_have_any()));
    if (is_listed) scattered[group] = {region, mode, fitted.footprints, {}, tenant};
    for (const Footprint& footprint : fitted.footprints) {
      access.footprint = footprint;
      found.accesses.push_back({.region = region,
                                .access = access,
                                .has_runs = is_listed,
                                .tenant = tenant,
                                .nan_kinds = fitting.flags >> TileReport::nans_shift & 15});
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
