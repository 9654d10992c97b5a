// What the timeline says about bytes: their state, their history and an array's coverage.
#pragma once

#include "app/workspace/workspace.hpp"
#include "gpu/memset/byte_state.hpp"
#include "gpu/memset/target.hpp"

namespace gridscope {

// The array's geometry. Its pointer is null: Engine::view has the bytes.
Target target_of(const Workspace& workspace, const Array& array);

// The array that the allocation was made for, or else the first over it; null if there is none.
const Array* first_array_over(const Workspace& workspace, AllocationId id);

// The state in which an event of this kind leaves the bytes that it writes.
ByteState state_left_by(EventKind kind);

// The accesses up to and with the event, newest first.
std::vector<Mark> marks_of(const Allocation& allocation, EventId until);

// The footprints of the writes among marks: those known to have happened, or all.
std::vector<Footprint> writes_among(std::span<const Mark> marks, bool with_unknown);

ByteStory story_of(const Allocation& allocation, int64_t offset_bytes, EventId until);

// Every access to the byte, oldest first, those after the cursor included.
std::vector<const Touch*> history_of(const Allocation& allocation, int64_t offset_bytes);

struct ArrayCoverage : Coverage {
  int64_t unknown_bytes =
      0;  // of elements that only an event of unknown footprint may have written
};

// At the cursor.
ArrayCoverage coverage_of(const Workspace& workspace, const Array& array,
                          std::size_t gaps_wanted = 0);

}  // namespace gridscope
