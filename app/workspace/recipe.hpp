// Works out how to rebuild chunks of an allocation: a stored version, then the fills since.
#pragma once

#include <map>
#include <set>

#include "app/workspace/allocation.hpp"
#include "app/workspace/chunk.hpp"

namespace gridscope {

using ChunkSet = std::set<int64_t>;

// The numbers of the chunks that a footprint's span reaches, as [begin, end).
std::pair<int64_t, int64_t> chunks_of(const Footprint& footprint);
ChunkSet all_chunks(const Allocation& allocation);

struct Recipe {
  ChunkRef base;                     // null for bytes that were never written
  std::vector<const Access*> fills;  // newest first
  int64_t last_touch = -1;           // the position of the newest write
  bool lost = false;                 // it needs a version that history does not have

  bool is_unwritten() const { return !base && fills.empty(); }
  // `bytes` are those of the allocation from `offset_bytes` on.
  void cook(std::span<std::byte> bytes, int64_t offset_bytes) const;
};

// For the state after the allocation's first `touch_count` touches.
std::map<int64_t, Recipe> recipes_for(const Allocation& allocation, int64_t touch_count,
                                      ChunkSet chunks);

}  // namespace gridscope
