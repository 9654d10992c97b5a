#include "app/record/kernel_origins.hpp"

#include <filesystem>

#include "app/analysis/origins.hpp"
#include "app/record/footprint_fitter.hpp"
#include "app/record/tile_accesses.hpp"

namespace gridscope::record {
namespace {

SourcePlace place_in(const FunctionLines& function, uint64_t offset_bytes) {
  const std::vector<LineRow>& rows = function.rows;
  std::size_t number =
      std::ranges::upper_bound(rows, offset_bytes, {}, &LineRow::offset_bytes) - rows.begin();
  SourcePlace innermost;
  // A caller's row comes before those that it calls.
  for (; number != 0; number = rows[number - 1].caller < number ? rows[number - 1].caller : 0) {
    const LineRow& row = rows[number - 1];
    if (row.file >= function.files.size()) break;
    SourcePlace place{"", std::filesystem::path(function.files[row.file]).lexically_normal(),
                      row.line};
    if (is_users_file(place.file)) return place;
    if (innermost.file.empty()) innermost = std::move(place);
  }
  return innermost;
}

// One line's runs in one allocation.
class StoredRuns {
 public:
  void add(ByteRange run) {
    constexpr std::size_t most_runs = 1 << 14;
    fitter_.add(run);
    if (!runs_.empty() && runs_.back().span().end == run.begin) {
      runs_.back().width_bytes += run.size();
    } else if (runs_.size() < most_runs) {
      runs_.push_back(footprint_of(run));
    }
  }

  // Bounds will do for a line that has them to itself. Otherwise runs past the most are left out.
  std::vector<Footprint> finish(bool is_alone) {
    Fitted fitted = fitter_.finish();
    return fitted.is_exact || is_alone ? std::move(fitted.footprints) : std::move(runs_);
  }

 private:
  FootprintFitter fitter_;
  std::vector<Footprint> runs_;
};

}  // namespace

void KernelOrigins::add(const HashedSiteSheet& sheet) {
  std::vector<SiteRun>& runs = sheets_[sheet.hash] = {};
  for (int at = 0; at < tile_bytes; ++at) {
    const uint16_t site = sheet.sheet.sites[at];
    if (site == no_site) continue;
    if (runs.empty() || runs.back().site != site || runs.back().end != at)
      runs.push_back({static_cast<uint16_t>(at), static_cast<uint16_t>(at), site});
    ++runs.back().end;
  }
}

const SourcePlace& KernelOrigins::place_of(uint32_t code, uint16_t site) {
  if (code == 0 || code > codes_.size()) return *places_.emplace().first;
  const SourcePlace*& place = codes_[code - 1].places[site];
  if (place != nullptr) return *place;
  std::set<SourcePlace> candidates;
  for (const FunctionLines& function : codes_[code - 1].code.functions) {
    constexpr uint64_t period_bytes = 16 << 16;
    for (uint64_t at = (uint64_t{site} * 16 - function.pc) % period_bytes; at < function.size_bytes;
         at += period_bytes)
      candidates.insert(place_in(function, at));
  }
  place = &*places_.insert(candidates.size() == 1 ? *candidates.begin() : SourcePlace()).first;
  return *place;
}

void KernelOrigins::find_stores(Draft& draft, const Regions& regions, const Tiles& tiles) {
  const Operation& kernel = draft.operation;
  if (kernel.code == 0 || kernel.launch == 0) return;
  // In order of address, so that launches which do the same have the same call.
  std::map<uint64_t, std::map<const SourcePlace*, StoredRuns>> by_region;
  const SourcePlace* place = nullptr;
  const std::function add_part = [&](Region* region, uint64_t begin, uint64_t end) {
    if (region != nullptr)
      by_region[region->made.address][place].add(
          {region->offset_of(begin), region->offset_of(end)});
  };
  const std::function add = [&](uint64_t begin, uint64_t end) {
    regions.split(begin, end, add_part);
  };
  for (const TileReport& report :
       std::ranges::equal_range(tiles.reports, kernel.launch, {}, &TileReport::launch)) {
    const auto sheet = sheets_.find(report.sites);
    if (sheet == sheets_.end()) {
      const bool is_known = report.sites != 0 && report.sites < TileReport::first_sheet_hash;
      place = &place_of(is_known ? kernel.code : 0, report.sites - 1);
      if (report.write_end != 0) each_written_run(tiles, report, add);
      continue;
    }
    const std::vector<SiteRun>& runs = sheet->second;
    const auto place_at = [&](const SiteRun& run) { return &place_of(kernel.code, run.site); };
    place = runs.empty() ? nullptr : place_at(runs[0]);
    if (std::ranges::all_of(runs, [&](const SiteRun& run) { return place_at(run) == place; })) {
      if (place != nullptr) each_written_run(tiles, report, add);
      continue;
    }
    for (uint64_t tile = report.address(); tile < report.address() + report.write_end;
         tile += tile_bytes) {
      for (const SiteRun& run : runs) {
        place = place_at(run);
        add(tile + run.begin, tile + run.end);
      }
    }
  }
  for (auto& [address, by_place] : by_region) {
    for (auto& [line, runs] : by_place) {
      if (!line->file.empty())
        draft.stores.push_back(
            {regions.find(address), {*line, 0, runs.finish(by_place.size() == 1)}});
    }
  }
}

void KernelOrigins::find_blocks(Draft& draft, const Regions& regions, const Tiles& tiles) {
  constexpr std::size_t most_accesses = 1 << 16;
  const Operation& kernel = draft.operation;
  const uint64_t blocks = uint64_t{kernel.grid[0]} * kernel.grid[1] * kernel.grid[2];
  for (uint32_t block = 0;
       kernel.has_blocks != 0 && block < std::min<uint64_t>(blocks, launch_in_graph); ++block) {
    for (const AccessMode mode : {AccessMode::read, AccessMode::write}) {
      for (const RegionAccess& one :
           accesses_in_tiles(tiles, {kernel.launch + 1 + block}, mode, regions).accesses) {
        draft.blocks.push_back(
            {one.region,
             {block, 0, mode, one.access.footprint, one.access.certainty == Certainty::exact}});
      }
    }
    if (draft.blocks.size() > most_accesses) return draft.blocks.clear();
  }
}

std::optional<Culprit> KernelOrigins::find_culprit(const Draft& draft, AccessMode mode,
                                                   const std::function<bool(uint64_t)>& is_meant) {
  for (const WitnessedTile& tile : draft.witnesses) {
    uint64_t sector = TileReport{.key = tile.key}.address();
    for (const Witness& witness : tile.witnesses.sectors[mode == AccessMode::write ? 1 : 0]) {
      if (witness.exists != 0 && is_meant(sector + witness.last_byte)) {
        return Culprit{
            .block = witness.block == Witness::too_far ? -1 : static_cast<int64_t>(witness.block),
            .thread = static_cast<int64_t>(witness.thread),
            .place = place_of(draft.operation.code, witness.site)};
      }
      sector += Witness::sector_bytes;
    }
  }
  return {};
}

}  // namespace gridscope::record
