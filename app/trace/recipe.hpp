// Rebuilds chunks of an allocation: stored versions, and then the fills since. The cost of working
// that out follows the writes to those chunks, and not their bytes.
#pragma once

#include <optional>

#include "app/trace/allocation.hpp"
#include "app/trace/chunk_map.hpp"
#include "gpu/device/device.hpp"

namespace gridscope {

// The chunks that a span reaches, and those that a footprint fills entirely.
ChunkRun chunks_of(ByteRange span);
ChunkRun chunks_of(const Footprint& footprint);
ChunkRun chunks_covered_by(const Footprint& footprint, int64_t allocation_bytes);
ChunkRun all_chunks(const Allocation& allocation);

// In order, with no two that touch and none that is empty.
std::vector<ChunkRun> merged(std::vector<ChunkRun> runs);

// A chunk as a write left it.
struct Version {
  int64_t chunk = 0;
  AccessRef write;
};

// The last write to reach each chunk, among the first `count` accesses. There must be one.
std::vector<Version> last_versions(const Allocation& allocation, int64_t count, ChunkMap chunks);

// Those of the chunks that a write among the accesses [begin, end) may reach.
std::vector<ChunkRun> written_among(const Allocation& allocation, int64_t begin, int64_t end,
                                    ChunkMap chunks);

struct Recipe {
  struct Replay {
    Footprint footprint;
    Fill fill;
    ChunkRun chunks;
  };

  std::vector<ChunkRun> blank;    // these start as 0xCD
  std::vector<ChunkRun> covered;  // these start with a fill of all their bytes
  std::vector<Version> stored;    // these start as history holds them
  std::vector<Replay> replays;    // newest first
  ChunkRun reach;                 // from its first chunk to its last

  // With `has_all_of_reach`, the chunks between its own have memory too.
  void apply(Device& device, int64_t allocation_bytes, std::byte* data,
             bool has_all_of_reach) const;
};

// For the state after the allocation's first `count` accesses. If the chunks show the state after
// fewer of those same accesses, `shown_count` says how many, and the recipe goes on from there.
// Refuses if history lacks a version that it needs.
Recipe recipe_for(const Allocation& allocation, int64_t count, ChunkMap chunks,
                  std::optional<int64_t> shown_count = {});

}  // namespace gridscope
