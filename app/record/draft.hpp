// An operation with its addresses resolved, on its way to becoming an event.
#pragma once

#include <set>

#include "app/record/regions.hpp"

namespace gridscope::record {

// An access, before its region is sure to have an allocation.
struct RegionAccess {
  Region* region = nullptr;
  Access access;
  std::vector<Footprint> overwritten;  // later in the batch, so that what it left there is unknown
  bool has_runs = false;               // it is one of the bounds of a ScatteredAccess
};

// The very bytes of an access that has too many pieces for a capture.
struct ScatteredAccess {
  Region* region = nullptr;
  AccessMode mode = AccessMode::read;
  std::vector<Footprint> bounds;
  std::vector<ByteRange> runs;  // none if even these would be too many
};

// Bytes outside an allocation, that were clearly meant to be in it.
struct Stray {
  const Region* region = nullptr;
  AccessMode mode = AccessMode::read;
  int64_t offset_bytes = 0;  // of the first, from the region's start
  int64_t size_bytes = 0;
  bool was_freed = false;
  const Region* victim = nullptr;  // another allocation, that they lie in
};

struct Pointer {
  int argument = 0;
  int at_bytes = 0;  // within the argument
  const Region* region = nullptr;
  int64_t offset_bytes = 0;
};

struct Draft {
  Operation operation;
  int64_t number = 0;
  std::vector<Pointer> pointers;
  std::set<const Region*> freed;       // that its arguments still point into
  std::vector<RegionAccess> accesses;  // reads first
  std::vector<ScatteredAccess> scattered;
  std::vector<std::pair<Conflict, const Region*>> conflicts;  // null outside any
  std::vector<Stray> strays;
  std::vector<Region*> exposed;
  std::vector<Region*> lost;
  Certainty certainty = Certainty::exact;
  uint32_t tile_flags = 0;
  bool is_scattered = false;
  bool is_checked = false;
  bool uses_other_memory = false;   // that the host did not allocate
  bool has_unjudged_reach = false;  // into an allocation that it was not given

  bool is_kernel() const { return operation.kind == Operation::Kind::kernel; }
};

// Finds what the operation touched, given the map of addresses as it was at the call. `tiles` is
// sorted by key.
void resolve(Draft& draft, const Regions& regions, const Tiles& tiles);

// Gives the changes that no hook saw to the operations that may have made them. Those that none of
// them can have made go to `outside`.
void share_changes(std::span<Draft> drafts, const Regions& regions, const Tiles& tiles,
                   Draft& outside);

// The body of a conditional node may have run any number of times, so less is sure of it.
void doubt_conditionals(std::span<Draft> drafts);

// Fills in each RegionAccess::overwritten.
void find_overwritten(std::span<Draft> drafts);

}  // namespace gridscope::record
