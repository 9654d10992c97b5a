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

// `tiles` is sorted by key. Asynchronous copies count as widened where zero fills are unseen.
TileAccesses accesses_in_tiles(const Tiles& tiles, uint32_t launch, uint32_t unseen_traits,
                               AccessMode mode, const Regions& regions);

}  // namespace gridscope::record
