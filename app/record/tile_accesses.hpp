// Turns the tiles that a launch touched into accesses of the program's allocations.
#pragma once

#include "app/record/draft.hpp"

namespace gridscope::record {

// Addresses that are in no allocation.
struct OutsideRun {
  uint64_t begin = 0;
  uint64_t end = 0;
  uint32_t flags = 0;  // of its tile
};

struct TileAccesses {
  std::vector<RegionAccess> accesses;
  std::vector<ScatteredAccess> scattered;
  std::vector<OutsideRun> outside;  // the first thousand
  uint32_t flags = 0;               // of all its tiles
};

struct LaunchInTiles {
  uint32_t number = 0;
  uint32_t unseen_traits = 0;  // asynchronous copies count as widened where zero fills are unseen
  uint32_t captured = 0;
};

// `tiles` is sorted by key. Each tensor of a pool gets accesses of its own.
TileAccesses accesses_in_tiles(const Tiles& tiles, LaunchInTiles launch, AccessMode mode,
                               const Regions& regions);

// Calls take(begin, end) for the addresses that the report has as written.
void each_written_run(const Tiles& tiles, const TileReport& report,
                      const std::function<void(uint64_t, uint64_t)>& take);

}  // namespace gridscope::record
