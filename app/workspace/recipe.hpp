// Rebuilds chunks of an allocation: stored versions, and then the fills since. The cost of working
// that out follows the events, and not the bytes.
#pragma once

#include <optional>

#include "app/workspace/allocation.hpp"
#include "app/workspace/chunk.hpp"
#include "gpu/device/device.hpp"

namespace gridscope {

// The chunks that a footprint's span reaches, and those that it fills entirely.
ChunkRun chunks_of(const Footprint& footprint);
ChunkRun chunks_covered_by(const Footprint& footprint, int64_t allocation_bytes);
ChunkRun all_chunks(const Allocation& allocation);

// In order, with no two that touch and none that is empty.
std::vector<ChunkRun> merged(std::vector<ChunkRun> runs);

// A chunk as a touch left it.
struct Version {
  int64_t chunk = 0;
  int64_t touch = 0;  // its position in the allocation's list
};

// The last write to reach each chunk, among the first `touch_count` touches. There must be one.
std::vector<Version> last_versions(const Allocation& allocation, int64_t touch_count,
                                   std::vector<ChunkRun> chunks);

// It points into the allocation that it was made for.
struct Recipe {
  struct Replay {
    const Access* fill;
    ChunkRun chunks;
  };

  std::vector<ChunkRun> blank;    // these start as 0xCD
  std::vector<ChunkRun> covered;  // these start with a fill of all their bytes
  std::vector<Version> stored;    // these start as history holds them
  std::vector<Replay> replays;    // newest first
  std::optional<Version> lost;    // it needs this, and history does not have it
  ChunkRun reach;                 // from its first chunk to its last

  void cook(Device& device, const Allocation& allocation, std::byte* data) const;
};

// For the state after the allocation's first `touch_count` touches. If the chunks show the state
// after fewer of those same touches, `shown_count` says how many, and the recipe goes on from
// there.
Recipe recipe_for(const Allocation& allocation, int64_t touch_count, std::vector<ChunkRun> chunks,
                  std::optional<int64_t> shown_count = {});

}  // namespace gridscope
