// Makes one report of neighbouring tiles, so that a dense kernel costs a few and not one a tile.
#pragma once

#include <algorithm>
#include <vector>

#include "gpu/record/tiles.hpp"

namespace gridscope::record {

// Sorts the reports by key, and joins those whose reads and writes both run on without a gap.
inline void join_tiles(std::vector<TileReport>& reports) {
  std::ranges::sort(reports, {}, &TileReport::key);
  constexpr uint32_t widths = ~0U << TileReport::load_widths_shift;
  std::size_t kept = 0;
  for (const TileReport& next : reports) {
    TileReport& run = reports[kept == 0 ? 0 : kept - 1];
    const uint64_t gap_bytes = (next.key - run.key) << tile_shift;
    const auto runs_on = [&](uint32_t end, uint32_t next_begin, uint32_t next_end) {
      return next_end == 0 ? end == 0 : end == gap_bytes && next_begin == 0;
    };
    if (kept == 0 || next.key != run.key + run.tiles() || next.sites != run.sites ||
        ((next.flags ^ run.flags) & ~widths) != 0 || (next.flags & TileReport::scattered) != 0 ||
        gap_bytes > UINT32_MAX / 2 || !runs_on(run.read_end, next.read_begin, next.read_end) ||
        !runs_on(run.write_end, next.write_begin, next.write_end)) {
      reports[kept++] = next;
      continue;
    }
    run.flags |= next.flags;
    run.read_end += next.read_end;
    run.write_end += next.write_end;
  }
  reports.resize(kept);
}

}  // namespace gridscope::record
